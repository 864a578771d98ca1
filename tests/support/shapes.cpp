#include "support/shapes.h"

#include "base/errors.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <functional>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace tickscope {

namespace {

constexpr int firstPid = 1000;
constexpr int normalPriority = 120;

class Dice {
public:
    /// From 0 up to, but not including, the count.
    std::size_t below(std::size_t count) { return m_engine() % count; }

private:
    std::mt19937_64 m_engine{1}; // NOLINT(cert-msc32-c,cert-msc51-cpp): a shape must be the same each time.
};

std::string nameOf(int pid)
{
    return pid == 0 ? "swapper" : fmt::format("job{}", pid);
}

/// Each event has a microsecond to itself.
std::string stampOf(std::size_t event)
{
    constexpr std::size_t microsPerSecond = 1'000'000;
    return fmt::format("{:5}.{:06}", 100 + event / microsPerSecond, event % microsPerSecond);
}

std::string kernelLine(int pid, std::size_t cpu, std::size_t event, std::string_view body)
{
    return fmt::format("{:>16}-{:<7} [{:03}] d..2. {}: {}\n", nameOf(pid), pid, cpu, stampOf(event), body);
}

struct Task {
    int pid = 0;
    int priority = normalPriority;
};

/// How one tool prints the scheduler's events.
struct Spelling {
    std::string (*wake)(Task logger, Task woken, std::size_t cpu, std::size_t event);
    std::string (*change)(Task prev, Task next, std::size_t cpu, std::size_t event);
};

char stateOf(Task prev)
{
    return prev.pid == 0 ? 'R' : 'S';
}

constexpr Spelling ofKernel{[](Task logger, Task woken, std::size_t cpu, std::size_t event) {
                                return kernelLine(logger.pid, cpu, event,
                                                  fmt::format("sched_waking: comm={} pid={} prio={} target_cpu={:03}",
                                                              nameOf(woken.pid), woken.pid, woken.priority, cpu));
                            },
                            [](Task prev, Task next, std::size_t cpu, std::size_t event) {
                                return kernelLine(prev.pid, cpu, event,
                                                  fmt::format("sched_switch: prev_comm={} prev_pid={} prev_prio={} "
                                                              "prev_state={} ==> next_comm={} next_pid={} next_prio={}",
                                                              nameOf(prev.pid), prev.pid, prev.priority, stateOf(prev),
                                                              nameOf(next.pid), next.pid, next.priority));
                            }};

std::string reportLine(int pid, std::size_t cpu, std::size_t event, std::string_view type, std::string_view text)
{
    return fmt::format("{:>16}-{:<5} [{:03}] {}: {:<21} {}\r\n", nameOf(pid), pid, cpu, stampOf(event), type, text);
}

std::string shortText(Task task)
{
    return fmt::format("{}:{} [{}]", nameOf(task.pid), task.pid, task.priority);
}

/// `trace-cmd report`, saved on Windows.
constexpr Spelling ofReport{
    [](Task logger, Task woken, std::size_t cpu, std::size_t event) {
        return reportLine(logger.pid, cpu, event, "sched_wakeup:", fmt::format("{} CPU:{:03}", shortText(woken), cpu));
    },
    [](Task prev, Task next, std::size_t cpu, std::size_t event) {
        const std::string text = fmt::format("{} {} ==> {}", shortText(prev), stateOf(prev), shortText(next));
        return reportLine(prev.pid, cpu, event, "sched_switch:", text);
    }};

struct Machine {
    std::size_t cpus = 8;
    std::size_t threads = 200;
    /// A CPU takes no more waiting threads than this.
    std::size_t longestQueue = 4;
    bool isRealTime = false;
    int firstPid = tickscope::firstPid;
    Spelling spelling = ofKernel;
};

/// Threads are woken, wait their turn on some CPU, run and sleep.
void schedule(const Machine& machine, std::size_t events, const std::function<void(const std::string&)>& write)
{
    constexpr int realTimePriorities = 99;
    Dice dice;
    std::vector<Task> asleep;
    for (int pid = machine.firstPid; asleep.size() < machine.threads; ++pid)
        asleep.push_back({pid, machine.isRealTime ? pid % realTimePriorities : normalPriority});
    std::vector<Task> running(machine.cpus);
    std::vector<std::deque<Task>> queues(machine.cpus);

    for (std::size_t event = 0; event < events; ++event) {
        const std::size_t cpu = dice.below(machine.cpus);
        std::deque<Task>& queue = queues[cpu];
        if (!asleep.empty() && queue.size() <= dice.below(machine.longestQueue)) {
            std::swap(asleep[dice.below(asleep.size())], asleep.back());
            queue.push_back(asleep.back());
            asleep.pop_back();
            write(machine.spelling.wake(running[cpu], queue.back(), cpu, event));
            continue;
        }

        const Task prev = std::exchange(running[cpu], queue.empty() ? Task() : queue.front());
        if (!queue.empty())
            queue.pop_front();
        if (prev.pid != 0)
            asleep.push_back(prev);
        write(machine.spelling.change(prev, running[cpu], cpu, event));
    }
}

void schedule(const Machine& machine, std::size_t events, Output& output)
{
    schedule(machine, events, [&](const std::string& line) { output.write(line); });
}

/// The second line comes last.
void writeDisplaced(std::size_t events, Output& output)
{
    std::size_t count = 0;
    std::string late;
    schedule({}, events, [&](const std::string& line) {
        if (++count == 2)
            late = line;
        else
            output.write(line);
    });
    output.write(late);
}

/// The more events, the more real-time threads wait for the one CPU, and the longer.
void writeStarved(std::size_t events, Output& output)
{
    schedule({.cpus = 1, .threads = 1 + events / 25, .longestQueue = 1 + events / 25, .isRealTime = true}, events,
             output);
}

/// Eight threads, each on a CPU of its own, log what `bodyOf(event, dice)` gives.
template <typename BodyOf>
void writeOfEight(std::size_t events, Output& output, BodyOf bodyOf)
{
    constexpr std::size_t threads = 8;
    Dice dice;
    for (std::size_t event = 0; event < events; ++event)
        output.write(kernelLine(firstPid + int(event % threads), event % threads, event, bodyOf(event, dice)));
}

void writeFunctions(std::size_t events, Output& output)
{
    constexpr std::size_t functions = 20'000;
    writeOfEight(events, output, [](std::size_t, Dice& dice) {
        const std::size_t callee = dice.below(functions);
        return fmt::format("kfunc_{} <-kfunc_{}", callee, dice.below(functions));
    });
}

/// No two lines are alike.
void writeDriver(std::size_t events, Output& output)
{
    writeOfEight(events, output, [](std::size_t event, Dice& dice) {
        const std::size_t address = dice.below(std::size_t{1} << 40);
        return fmt::format("dma_{}: chan={} cookie={} addr=0x{:x} len={}", event % 2 == 0 ? "submit" : "done",
                           event / 2 % 16, event / 2, address, dice.below(65536));
    });
}

/// A governor that can ask for any of thousands of frequencies.
void writeFrequencies(std::size_t events, Output& output)
{
    writeOfEight(events, output, [](std::size_t event, Dice& dice) {
        return fmt::format("cpu_frequency: state={} cpu_id={}", 400'000 + 1000 * dice.below(4000), event % 8);
    });
}

/// Each thread takes turns at entering a system call and leaving it.
void writeSyscalls(std::size_t events, Output& output)
{
    writeOfEight(events, output, [](std::size_t event, Dice& dice) {
        const std::size_t number = (event / 16 * 7 + event % 8) % 40;
        const std::size_t size = dice.below(65536);
        if (event / 8 % 2 == 1)
            return fmt::format("sys_exit: NR {} = {}", number, size);
        return fmt::format("sys_enter: NR {} (3, 7ffd{:08x}, {:x}, 0, 0, 0)", number, dice.below(std::size_t{1} << 32),
                           size);
    });
}

void writeMarker(std::size_t event, std::string_view text, Output& output)
{
    output.write(kernelLine(firstPid, 0, event, fmt::format("tracing_mark_write: {}", text)));
}

void writeAsyncNames(std::size_t events, Output& output)
{
    for (std::size_t event = 0; event < events; ++event)
        writeMarker(event, fmt::format("{0}|{1}|request {2}|{2}", event % 2 == 0 ? 'S' : 'F', firstPid, event / 2),
                    output);
}

void writeDistinctCalls(std::size_t events, Output& output)
{
    for (std::size_t event = 0; event < events; ++event) {
        const bool isBegin = event % 2 == 0;
        writeMarker(event, isBegin ? fmt::format("B|{}|frame {}", firstPid, event / 2) : fmt::format("E|{}", firstPid),
                    output);
    }
}

/// A browser's requests, thousands of which are open at once. Each end stands right after its begin.
void writeJsonAsync(std::size_t events, Output& output)
{
    constexpr std::size_t names = 50;
    constexpr std::size_t longestMicros = 5000;
    Dice dice;
    output.write("[");
    for (std::size_t span = 0; span < events / 2; ++span) {
        const auto writeEdge = [&](char phase, std::size_t micros) {
            output.write(
                fmt::format(R"({{"ph":"{}","cat":"net","name":"fetch {}","id":"0x{:x}","ts":{},"pid":1,"tid":1}},)"
                            "\n",
                            phase, span % names, span, micros));
        };
        writeEdge('b', span);
        writeEdge('e', span + 1 + dice.below(longestMicros));
    }
    output.write(R"({"ph":"i","name":"done","ts":0,"pid":1,"tid":1}])"
                 "\n");
}

constexpr std::array allShapes{
    Shape{"ordinary", [](std::size_t events, Output& output) { schedule({}, events, output); }},
    Shape{"displaced", writeDisplaced},
    Shape{"many-cpus",
          [](std::size_t events, Output& output) { schedule({.cpus = 256, .threads = 5000}, events, output); }},
    Shape{"many-threads",
          [](std::size_t events, Output& output) { schedule({.cpus = 16, .threads = 100'000}, events, output); }},
    Shape{"real-time",
          [](std::size_t events, Output& output) {
              schedule({.cpus = 64, .threads = 4000, .isRealTime = true}, events, output);
          }},
    Shape{"starved", writeStarved},
    // Half of its pids are too long for their column.
    Shape{"report", [](std::size_t events,
                       Output& output) { schedule({.firstPid = 99'900, .spelling = ofReport}, events, output); }},
    Shape{"functions", writeFunctions},
    Shape{"driver", writeDriver},
    Shape{"syscalls", writeSyscalls},
    Shape{"frequencies", writeFrequencies},
    Shape{"async-names", writeAsyncNames},
    Shape{"distinct-calls", writeDistinctCalls},
    Shape{"json-async", writeJsonAsync},
};

} // namespace

std::span<const Shape> shapes()
{
    return allShapes;
}

void writeShape(std::string_view name, std::size_t events, Output& output)
{
    const auto* const shape = std::ranges::find(allShapes, name, &Shape::name);
    if (shape == allShapes.end())
        throw UsageError(fmt::format("there is no shape '{}'", name));
    shape->write(events, output);
}

} // namespace tickscope
