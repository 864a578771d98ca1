#include "formats/ftrace/generator.h"

#include "base/time.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <queue>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope::ftrace {

namespace {

struct Task {
    std::string name;
    int pid = 0;
    int priority = 120;
};

/// Plans one episode of a CPU at a time: a sleep, the interrupt that ends it, and the threads that then run.
class Simulation {
public:
    explicit Simulation(const GeneratorSettings& settings)
        : m_random(settings.seed)
        , m_cpus(settings.cpus)
    {
        constexpr std::array names{"worker", "render", "audio", "net-rx", "kworker/u8", "logger"};
        for (std::size_t index = 0; index < settings.threads; ++index) {
            m_tasks.push_back({fmt::format("{}{}", names[index % names.size()], index / names.size() % 10'000),
                               int(1000 + index), index % names.size() == 2 ? 49 : 120});
            m_asleep.push_back(index);
        }

        for (std::size_t cpu = 0; cpu < m_cpus.size(); ++cpu) {
            m_cpus[cpu].time = 100'000'000;
            plan(cpu);
        }
    }

    void writeNext(std::string& text)
    {
        const auto [time, id] = m_due.top();
        m_due.pop();
        Cpu& cpu = m_cpus[id];
        const Step& step = cpu.steps[cpu.next++];
        fmt::format_to(std::back_inserter(text), FMT_COMPILE("{:>16}-{:<7} [{:03}] d..2. {:5}.{:06}: {}\n"),
                       step.task ? std::string_view(step.task->name) : "<idle>", step.task ? step.task->pid : 0, id,
                       time / 1'000'000, time % 1'000'000, step.body);
        if (cpu.next < cpu.steps.size()) {
            m_due.emplace(cpu.steps[cpu.next].time, id);
            return;
        }

        m_asleep.insert(m_asleep.end(), cpu.borrowed.begin(), cpu.borrowed.end());
        plan(id);
    }

private:
    /// Times are in microseconds.
    struct Step {
        std::uint64_t time;
        const Task* task;
        std::string body;
    };

    struct Cpu {
        std::vector<Step> steps;
        std::size_t next = 0;
        std::uint64_t time = 0;
        const Task* running = nullptr;
        /// No other CPU may wake these during the episode.
        std::vector<std::size_t> borrowed;
    };

    std::uint64_t upTo(std::uint64_t most) { return 1 + m_random() % most; }
    bool onceIn(std::uint64_t times) { return m_random() % times == 0; }
    static void add(Cpu& cpu, std::uint64_t delay, std::string body)
    {
        cpu.steps.push_back({cpu.time += delay, cpu.running, std::move(body)});
    }

    const Task* wake(std::size_t id)
    {
        if (m_asleep.empty())
            return nullptr;
        // A few threads do most of the work.
        const std::size_t place =
            m_asleep.size() - upTo(onceIn(4) ? m_asleep.size() : std::min<std::size_t>(m_asleep.size(), 8));
        Cpu& cpu = m_cpus[id];
        const Task& task = m_tasks[cpu.borrowed.emplace_back(m_asleep[place])];
        m_asleep[place] = m_asleep.back();
        m_asleep.pop_back();
        for (const char* event : {"sched_waking", "sched_wakeup"})
            add(cpu, upTo(3),
                fmt::format("{}: comm={} pid={} prio={} target_cpu={:03}", event, task.name, task.pid, task.priority,
                            id));
        return &task;
    }

    const Task* interrupt(std::size_t id, bool wakes)
    {
        constexpr std::array devices{"nvme0q1", "eth0", "i915", "xhci_hcd"};
        Cpu& cpu = m_cpus[id];
        const std::size_t device = m_random() % devices.size();
        add(cpu, upTo(wakes ? 4 : 200), fmt::format("irq_handler_entry: irq={} name={}", 24 + device, devices[device]));
        const Task* woken = wakes ? wake(id) : nullptr;
        add(cpu, onceIn(1000) ? 1000 + upTo(2000) : upTo(20),
            fmt::format("irq_handler_exit: irq={} ret=handled", 24 + device));
        if (onceIn(3)) {
            add(cpu, 1, "softirq_entry: vec=3 [action=NET_RX]");
            add(cpu, upTo(60), "softirq_exit: vec=3 [action=NET_RX]");
        }

        return woken;
    }

    void switchTo(std::size_t id, const Task* next)
    {
        Cpu& cpu = m_cpus[id];
        const Task idle{fmt::format("swapper/{}", id)};
        const Task& from = cpu.running ? *cpu.running : idle;
        const Task& to = next ? *next : idle;
        add(cpu, upTo(cpu.running ? 80 : 8),
            fmt::format("sched_switch: prev_comm={} prev_pid={} prev_prio={} prev_state={} ==> next_comm={} "
                        "next_pid={} next_prio={}",
                        from.name, from.pid, from.priority,
                        !cpu.running ? 'R'
                        : onceIn(10) ? 'D'
                                     : 'S',
                        to.name, to.pid, to.priority));
        cpu.running = next;
    }

    void work(std::size_t id, int pid)
    {
        Cpu& cpu = m_cpus[id];
        const auto begin = [&](const char* name) {
            add(cpu, upTo(10), fmt::format("tracing_mark_write: B|{}|{}", pid, name));
        };
        const auto end = [&] { add(cpu, upTo(150), fmt::format("tracing_mark_write: E|{}", pid)); };
        begin("request");
        begin(onceIn(200) ? "retry" : "decode");
        if (onceIn(2))
            interrupt(id, false);
        end();
        end();
    }

    void plan(std::size_t id)
    {
        Cpu& cpu = m_cpus[id];
        cpu = {.time = cpu.time};
        const std::uint64_t state = m_random() % 3;
        add(cpu, upTo(6), fmt::format("cpu_idle: state={} cpu_id={}", state, id));
        add(cpu, upTo(60U << (3 * state)), fmt::format("cpu_idle: state=4294967295 cpu_id={}", id));
        if (onceIn(40))
            add(cpu, 1, fmt::format("cpu_frequency: state={} cpu_id={}", 400'000 + 400'000 * upTo(6), id));
        for (const Task* next = interrupt(id, true); next;) {
            switchTo(id, next);
            if (onceIn(4))
                work(id, next->pid);
            next = onceIn(2) ? wake(id) : nullptr;
        }

        if (cpu.running)
            switchTo(id, nullptr);
        m_due.emplace(cpu.steps.front().time, id);
    }

    using Due = std::pair<std::uint64_t, std::size_t>;

    std::mt19937_64 m_random;
    std::vector<Task> m_tasks;
    std::vector<std::size_t> m_asleep;
    std::vector<Cpu> m_cpus;
    std::priority_queue<Due, std::vector<Due>, std::greater<>> m_due;
};

} // namespace

void generateTrace(const GeneratorSettings& settings, Output& output)
{
    output.write("# tracer: nop\n#\n");
    Simulation simulation(settings);
    std::string line;
    for (std::uint64_t event = 0; event < settings.events; ++event) {
        line.clear();
        simulation.writeNext(line);
        output.write(line);
    }
}

} // namespace tickscope::ftrace
