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

constexpr int normalPriority = 120;
constexpr int realTimePriority = 49;
constexpr std::uint64_t microsPerSecond = 1'000'000;

struct Task {
    std::string name;
    int pid = 0;
    int priority = normalPriority;
};

/// Plans one episode of a CPU at a time: a sleep, the interrupt that ends it, and the threads that then run.
class Simulation {
public:
    explicit Simulation(const GeneratorSettings& settings)
        : m_random(settings.seed)
        , m_cpus(settings.cpus)
    {
        constexpr std::array names{"worker", "render", "audio", "net-rx", "kworker/u8", "logger"};
        constexpr std::size_t firstPid = 1000;
        constexpr std::size_t audioRole = 2;
        for (std::size_t index = 0; index < settings.threads; ++index) {
            const std::size_t role = index % names.size();
            const std::size_t instance = index / names.size() % 10'000;
            const int priority = role == audioRole ? realTimePriority : normalPriority;
            m_tasks.push_back({fmt::format("{}{}", names[role], instance), int(firstPid + index), priority});
            m_asleep.push_back(index);
        }

        for (std::size_t cpu = 0; cpu < m_cpus.size(); ++cpu) {
            m_cpus[cpu].time = 100 * microsPerSecond;
            plan(cpu);
        }
    }

    void writeNext(std::string& text)
    {
        const auto [time, id] = m_due.top();
        m_due.pop();
        Cpu& cpu = m_cpus[id];
        const Step& step = cpu.steps[cpu.next];
        ++cpu.next;

        const std::string_view name = step.task ? std::string_view(step.task->name) : "<idle>";
        const int pid = step.task ? step.task->pid : 0;
        fmt::format_to(std::back_inserter(text), FMT_COMPILE("{:>16}-{:<7} [{:03}] d..2. {:5}.{:06}: {}\n"), name, pid,
                       id, time / microsPerSecond, time % microsPerSecond, step.body);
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
        /// The tasks that this episode has woken. No other CPU may wake them until it ends.
        std::vector<std::size_t> borrowed;
    };

    // The order of the draws decides the output, so no call may have two arguments that draw.
    std::uint64_t upTo(std::uint64_t most) { return 1 + m_random() % most; }
    bool onceIn(std::uint64_t times) { return m_random() % times == 0; }
    static void add(Cpu& cpu, std::uint64_t delay, std::string body)
    {
        cpu.time += delay;
        cpu.steps.push_back({cpu.time, cpu.running, std::move(body)});
    }

    const Task* wake(std::size_t id)
    {
        if (m_asleep.empty())
            return nullptr;
        // A few threads do most of the work.
        constexpr std::size_t busyThreads = 8;
        const std::size_t candidates = onceIn(4) ? m_asleep.size() : std::min(m_asleep.size(), busyThreads);
        const std::size_t place = m_asleep.size() - upTo(candidates);

        Cpu& cpu = m_cpus[id];
        const Task& task = m_tasks[m_asleep[place]];
        cpu.borrowed.push_back(m_asleep[place]);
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
        constexpr std::size_t firstIrq = 24;
        constexpr std::array devices{"nvme0q1", "eth0", "i915", "xhci_hcd"};
        Cpu& cpu = m_cpus[id];
        const std::size_t device = m_random() % devices.size();
        const std::size_t irq = firstIrq + device;

        add(cpu, upTo(wakes ? 4 : 200), fmt::format("irq_handler_entry: irq={} name={}", irq, devices[device]));
        const Task* woken = wakes ? wake(id) : nullptr;
        const std::uint64_t handlerTime = onceIn(1000) ? 1000 + upTo(2000) : upTo(20);
        add(cpu, handlerTime, fmt::format("irq_handler_exit: irq={} ret=handled", irq));
        if (onceIn(3)) {
            add(cpu, 1, "softirq_entry: vec=3 [action=NET_RX]");
            add(cpu, upTo(60), "softirq_exit: vec=3 [action=NET_RX]");
        }

        return woken;
    }

    char leavingState(const Cpu& cpu)
    {
        if (!cpu.running)
            return 'R';
        return onceIn(10) ? 'D' : 'S';
    }

    void switchTo(std::size_t id, const Task* next)
    {
        Cpu& cpu = m_cpus[id];
        const Task idle{fmt::format("swapper/{}", id)};
        const Task& from = cpu.running ? *cpu.running : idle;
        const Task& to = next ? *next : idle;
        const char state = leavingState(cpu);
        const std::uint64_t delay = upTo(cpu.running ? 80 : 8);
        add(cpu, delay,
            fmt::format("sched_switch: prev_comm={} prev_pid={} prev_prio={} prev_state={} ==> next_comm={} "
                        "next_pid={} next_prio={}",
                        from.name, from.pid, from.priority, state, to.name, to.pid, to.priority));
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
        // Each deeper state is slept in for eight times as long.
        const std::uint64_t longestSleep = 60U << (3 * state);
        add(cpu, upTo(longestSleep), fmt::format("cpu_idle: state=4294967295 cpu_id={}", id));
        if (onceIn(40)) {
            const std::uint64_t kilohertz = 400'000 + 400'000 * upTo(6);
            add(cpu, 1, fmt::format("cpu_frequency: state={} cpu_id={}", kilohertz, id));
        }

        const Task* next = interrupt(id, true);
        while (next) {
            switchTo(id, next);
            if (onceIn(4))
                work(id, next->pid);
            next = onceIn(2) ? wake(id) : nullptr;
        }

        if (cpu.running)
            switchTo(id, nullptr);
        m_due.emplace(cpu.steps.front().time, id);
    }

    /// The time of a CPU's next step, and the CPU.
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
