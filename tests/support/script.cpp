#include "support/script.h"

#include "base/text.h"

#include <fmt/format.h>

#include <cstdint>

namespace tickscope {

namespace {

int priorityOf(int pid)
{
    return pid >= 900 ? 9 : 120;
}

} // namespace

Script& Script::event(int micros, int cpu, int pid, const std::string& body)
{
    m_lines.emplace(micros, Line{cpu, pid, body});
    return *this;
}

Script& Script::change(int micros, int cpu, int from, char state, int to)
{
    const std::string body = fmt::format("sched_switch: prev_comm=t{0} prev_pid={0} prev_prio={1} prev_state={2} ==> "
                                         "next_comm=t{3} next_pid={3} next_prio={4}",
                                         from, priorityOf(from), state, to, priorityOf(to));
    m_lines.emplace(micros, Line{cpu, from, body, to});
    return *this;
}

Script& Script::wake(int micros, int cpu, int by, int pid, const char* name)
{
    return event(micros, cpu, by,
                 fmt::format("{0}: comm=t{1} pid={1} prio={2} target_cpu=000", name, pid, priorityOf(pid)));
}

Script& Script::irq(int from, int to, int cpu, int number)
{
    event(from, cpu, running, fmt::format("irq_handler_entry: irq={} name=dev", number));
    return event(to, cpu, running, fmt::format("irq_handler_exit: irq={} ret=handled", number));
}

Script& Script::idle(int micros, int cpu, int state)
{
    return event(micros, cpu, running, fmt::format("cpu_idle: state={} cpu_id={}", std::uint32_t(state), cpu));
}

Script& Script::calls(int micros, int pid, std::string_view tree)
{
    for (Scanner scanner(tree); scanner.skipBlanks(), !scanner.atEnd();) {
        const std::string_view name = scanner.takeWhile(isWordCharacter);
        if (!name.empty())
            event(micros++, 0, pid, fmt::format("tracing_mark_write: B|{}|{}", pid, name));

        // A call ends at its closing bracket, or at once if it opens none.
        const bool endsCall = name.empty() ? scanner.skip(')') : !scanner.skip('(');
        if (endsCall)
            event(micros++, 0, pid, "tracing_mark_write: E");
    }

    return *this;
}

std::string Script::text() const
{
    std::string text;
    std::map<int, int> pidOnCpu;
    for (const auto& [micros, line] : m_lines) {
        const int pid = line.pid == running ? pidOnCpu[line.cpu] : line.pid;
        text += fmt::format("{:>16}-{:<7} [{:03}] d..2. {:5}.{:06}: {}\n", fmt::format("t{}", pid), pid, line.cpu,
                            1 + micros / 1'000'000, micros % 1'000'000, line.body);
        if (line.nextPid)
            pidOnCpu[line.cpu] = *line.nextPid;
    }
    return text;
}

} // namespace tickscope
