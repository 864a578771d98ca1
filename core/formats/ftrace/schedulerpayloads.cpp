#include "base/limits.h"
#include "formats/ftrace/payloads.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Task names can hold anything, "prev_pid=7" and " ==> " included. So fields are found from the right, or by
// a pattern longer than the 15 bytes that a name can have.

namespace tickscope::ftrace {

using namespace kernel;

namespace {

struct Task {
    std::string_view name;
    Pid pid = 0;
    std::int16_t priority = 0;
    /// What follows the priority.
    std::string_view rest;
};

std::optional<Pid> takePid(Scanner& scanner, std::string_view key)
{
    const auto pid = scanner.field<Pid>(key);
    return pid && *pid >= 0 ? pid : std::nullopt;
}

/// trace-cmd prints the -1 of a deadline task as 4294967295.
std::optional<std::int16_t> takePriority(Scanner& scanner, std::string_view key)
{
    const auto priority = scanner.field<std::int64_t>(key);
    if (priority == 0xffffffff)
        return -1;
    return priority && std::in_range<std::int16_t>(*priority) ? std::optional(std::int16_t(*priority)) : std::nullopt;
}

/// `trace-cmd report -R` prints a name as "ARRAY[69, 6e, 00]" if it, or what is left behind it, is not plain ASCII.
NameId internTask(std::string_view name, NameCache& names)
{
    constexpr std::size_t longestName = 15;
    Scanner scanner(name);
    if (name.size() <= longestName || !scanner.skip("ARRAY["))
        return names.intern(name);
    std::string bytes;
    for (auto byte = scanner.integer<std::uint8_t>(16); byte.value_or(0) != 0;
         byte = scanner.integer<std::uint8_t>(16)) {
        bytes += char(*byte);
        scanner.skip(", ");
    }
    return names.intern(bytes);
}

/// "NAME<pidKey>1<priorityKey>120", with the pid's key at `at`.
std::optional<Task> taskAt(std::string_view text, std::size_t at, std::string_view pidKey, std::string_view priorityKey)
{
    if (at == npos)
        return std::nullopt;
    Scanner scanner(text.substr(at));
    const auto pid = takePid(scanner, pidKey);
    const auto priority = takePriority(scanner, priorityKey);
    if (!pid || !priority)
        return std::nullopt;
    return Task{text.substr(0, at), *pid, *priority, scanner.rest()};
}

/// The last "NAME:1 [120]" of the text.
std::optional<Task> lastShortTask(std::string_view text)
{
    for (std::size_t colon = text.rfind(':'); colon != npos; colon = colon == 0 ? npos : text.rfind(':', colon - 1)) {
        auto task = taskAt(text, colon, ":", " [");
        if (task && task->rest.starts_with(']')) {
            task->rest.remove_prefix(1);
            return task;
        }
    }
    return std::nullopt;
}

/// As taskAt(), for NuttX, which leaves out the priority. `nextKey` follows the pid instead.
std::optional<Task> taskWithoutPriorityAt(std::string_view text, std::size_t at, std::string_view pidKey,
                                          std::string_view nextKey)
{
    Scanner scanner(at == npos ? "" : text.substr(at));
    const auto pid = takePid(scanner, pidKey);
    if (!pid || !scanner.rest().starts_with(nextKey))
        return std::nullopt;
    return Task{text.substr(0, at), *pid, unknownPriority, scanner.rest()};
}

char parseState(std::string_view state)
{
    const auto number = Scanner(state).number<std::uint64_t>();
    return number ? stateLetter(*number) : stateLetter(state);
}

Switch makeSwitch(const Task& prev, char state, const Task& next, NameCache& names)
{
    return {prev.pid,      next.pid, internTask(prev.name, names), internTask(next.name, names), prev.priority,
            next.priority, state};
}

/// "a prev_pid=1 prev_prio=120 prev_state=S ==> next_comm=b next_pid=2 next_prio=120"; the raw form has no arrow.
std::optional<Payload> parseLongSwitch(std::string_view text, NameCache& names)
{
    constexpr std::string_view pidKey = " prev_pid=";
    for (std::size_t at = text.find(pidKey); at != npos; at = text.find(pidKey, at + 1)) {
        auto prev = taskAt(text, at, pidKey, " prev_prio=");
        if (!prev)
            prev = taskWithoutPriorityAt(text, at, pidKey, " prev_state=");
        Scanner scanner(prev ? prev->rest : "");
        if (!prev || !scanner.skip(" prev_state="))
            continue;
        const char state = parseState(scanner.word());
        scanner.skip(" ==>");
        if (!scanner.skip(" next_comm="))
            return std::nullopt;
        const std::size_t nextAt = scanner.rest().rfind(" next_pid=");
        const auto next = prev->priority == unknownPriority
                            ? taskWithoutPriorityAt(scanner.rest(), nextAt, " next_pid=", "")
                            : taskAt(scanner.rest(), nextAt, " next_pid=", " next_prio=");
        return next ? std::optional<Payload>(makeSwitch(*prev, state, *next, names)) : std::nullopt;
    }
    return std::nullopt;
}

/// "a:1 [120] S ==> b:2 [120]", and the oldest form, "task a:1 [120] (S) ==> b:2 [120]", whose state is optional.
std::optional<Payload> parseShortSwitch(std::string_view text, NameCache& names)
{
    constexpr std::string_view arrow = " ==> ";
    constexpr std::size_t lastArrow = 80;
    for (std::size_t at = text.find(arrow); at < lastArrow; at = text.find(arrow, at + 1)) {
        auto prev = lastShortTask(text.substr(0, at));
        const auto next = lastShortTask(text.substr(at + arrow.size()));
        if (!prev || !next)
            continue;
        std::string_view state = trimmed(prev->rest);
        if ((state.empty() || state.starts_with('(')) && prev->name.starts_with("task ")) {
            prev->name.remove_prefix(5);
            state = before(state.substr(state.empty() ? 0 : 1), ")");
        }
        return makeSwitch(*prev, parseState(state), *next, names);
    }
    return std::nullopt;
}

std::optional<Payload> parseSwitch(Body event, NameCache& names)
{
    Scanner scanner(event.fields);
    const auto change = scanner.skip("prev_comm=") ? parseLongSwitch(scanner.rest(), names) : std::nullopt;
    return change ? change : parseShortSwitch(event.fields, names);
}

/// "comm=a pid=1 prio=120 [success=1] target_cpu=0", "a:1 [120] [success=1] CPU:000" or "task a:1 [120] success=1
/// [000]".
std::optional<Payload> parseWake(Body event, NameCache& names)
{
    Scanner scanner(event.fields);
    const std::size_t pidAt = scanner.skip("comm=") ? scanner.rest().rfind(" pid=") : npos;
    auto task = taskAt(scanner.rest(), pidAt, " pid=", " prio=");
    if (!task)
        task = taskWithoutPriorityAt(scanner.rest(), pidAt, " pid=", " target_cpu=");
    if (!task) {
        task = lastShortTask(event.fields);
        if (task && !contains(task->rest, "CPU:") && task->name.starts_with("task "))
            task->name.remove_prefix(5);
    }
    if (!task)
        return std::nullopt;
    const WakeKind kind = event.name == "sched_waking" ? WakeKind::Waking
                        : event.name == "sched_wakeup" ? WakeKind::Wakeup
                                                       : WakeKind::WakeupNew;
    return Wake{task->pid, internTask(task->name, names), task->priority, kind, !contains(task->rest, "success=0")};
}

/// The text between the first `from` and the last `to`.
std::optional<std::string_view> between(std::string_view text, std::string_view from, std::string_view to)
{
    const auto rest = after(text, from);
    return rest ? std::optional(rest->substr(0, rest->rfind(to))) : std::nullopt;
}

std::optional<Payload> parseFork(Body event, NameCache& names)
{
    constexpr std::string_view key = " child_pid=";
    const std::size_t at = event.fields.rfind(key);
    Scanner scanner(at == npos ? "" : event.fields.substr(at));
    const auto pid = takePid(scanner, key);
    if (!pid)
        return std::nullopt;
    return NewTask{*pid, internTask(between(event.fields, " child_comm=", key).value_or(""), names)};
}

std::optional<Payload> parseNewTask(Body event, NameCache& names)
{
    Scanner scanner(event.fields);
    const auto pid = takePid(scanner, "pid=");
    if (!pid)
        return std::nullopt;
    return NewTask{*pid, internTask(between(event.fields, " comm=", " clone_flags=").value_or(""), names)};
}

std::optional<Payload> parseRename(Body event, NameCache& names)
{
    Scanner scanner(event.fields);
    const auto name = between(event.fields, " newcomm=", " oom_score_adj=");
    if (!name)
        return std::nullopt;
    const std::string_view oldName = between(event.fields, "oldcomm=", " newcomm=").value_or("");
    return Rename{takePid(scanner, "pid=").value_or(-1), internTask(*name, names), internTask(oldName, names)};
}

/// The number after the last `key`, as the name or the path before it can hold anything.
template <typename T>
std::optional<T> lastField(std::string_view fields, std::string_view key)
{
    const std::size_t at = fields.rfind(key);
    return at == npos ? std::nullopt : Scanner(fields.substr(at)).field<T>(key);
}

/// "filename=/bin/true pid=700 old_pid=702". It is only a tick unless the pid changes.
std::optional<Payload> parseExec(Body event, NameCache& names)
{
    const Tick tick = eventTick(event.name, names);
    const Pid pid = lastField<Pid>(event.fields, " pid=").value_or(0);
    const Pid oldPid = lastField<Pid>(event.fields, " old_pid=").value_or(0);
    if (pid <= 0 || oldPid <= 0 || pid == oldPid)
        return tick;
    return Exec{pid, oldPid, tick.row};
}

/// "comm=a pid=15 prio=120 orig_cpu=2 dest_cpu=1". The oldest kernels' form is only a tick.
std::optional<Payload> parseMigration(Body event, NameCache& names)
{
    const Tick tick = eventTick(event.name, names);
    const auto pid = lastField<Pid>(event.fields, " pid=");
    const auto fromCpu = lastField<CpuId>(event.fields, " orig_cpu=");
    if (!pid || *pid < 0 || !fromCpu || *fromCpu >= limits::cpus)
        return tick;
    return Migration{*pid, *fromCpu, tick.row};
}

std::optional<Payload> parsePriorityChange(Body event, NameCache& names)
{
    const auto task = taskAt(event.fields, event.fields.rfind(" pid="), " pid=", " oldprio=");
    Scanner rest(task ? task->rest : "");
    const auto to = takePriority(rest, " newprio=");
    if (!task || !to)
        return std::nullopt;
    return PriorityChange{task->pid, task->priority, *to, eventTick(event.name, names).row};
}

} // namespace

char stateLetter(std::string_view state)
{
    if (state.empty())
        return unknownTaskState;
    if (state.starts_with('R'))
        return state == "R" || state == "R+" ? 'R' : unknownTaskState;
    // Before 4.14 an idle kernel thread printed as "D|N": uninterruptible, but not counted as load.
    if (state.starts_with('D') && contains(state, "N"))
        return 'I';
    return state.front();
}

char stateLetter(std::uint64_t state)
{
    // A preempted task has one bit above all the states, and which that is depends on the kernel.
    if (state == 0 || state == 256 || state == 512 || state == 1024 || state == 2048 || state == 4096)
        return 'R';
    if (state == 128 || state == 1026)
        return 'I';
    // The next bit, 64, is a dead task before 4.14 and a parked one since.
    constexpr std::string_view letters = "SDTtXZ";
    const auto bit = std::size_t(std::countr_zero(state));
    return bit < letters.size() ? letters[bit] : unknownTaskState;
}

std::span<const EventParser> schedulerParsers()
{
    static constexpr std::array<EventParser, 10> parsers{{{"sched_switch", parseSwitch},
                                                          {"sched_waking", parseWake},
                                                          {"sched_wakeup", parseWake},
                                                          {"sched_wakeup_new", parseWake},
                                                          {"sched_process_fork", parseFork},
                                                          {"task_newtask", parseNewTask},
                                                          {"task_rename", parseRename},
                                                          {"sched_process_exec", parseExec},
                                                          {"sched_migrate_task", parseMigration},
                                                          {"sched_pi_setprio", parsePriorityChange}}};
    return parsers;
}

} // namespace tickscope::ftrace
