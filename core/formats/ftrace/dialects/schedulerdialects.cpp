#include "base/text.h"
#include "formats/ftrace/dialects/dialect.h"

#include <array>
#include <cstdint>
#include <string>

namespace tickscope::ftrace {

// Task names can hold anything, "prev_pid=7" and " ==> " included. So fields are found from the right, or by a
// pattern longer than the 15 bytes that a name can have.
//
// Switches and wakeups are most of a trace. Their helpers are flattened into them, which makes each key a constant.

namespace {

/// The parts of a task's description, each as it is printed.
struct Task {
    std::string_view comm;
    std::string_view pid;
    /// Empty in NuttX's events.
    std::string_view priority;
    /// The text after all of those.
    std::string_view rest;
};

/// What comes before a task's pid and its priority in one spelling.
struct TaskKeys {
    std::string_view pid;
    std::string_view priority;
};

/// The names of a task's fields in one event.
struct TaskFields {
    std::string_view comm;
    std::string_view pid;
    std::string_view priority;
};

constexpr TaskFields prevFields{"prev_comm", "prev_pid", "prev_prio"};
constexpr TaskFields nextFields{"next_comm", "next_pid", "next_prio"};
constexpr TaskFields wokenFields{"comm", "pid", "prio"};

/// `trace-cmd report -R` prints a name as "ARRAY[69, 6e, 00]" if it, or what is left behind it, is not plain ASCII.
void addComm(FieldList& fields, std::string_view name, std::string_view comm)
{
    constexpr std::size_t longestComm = 15;
    Scanner scanner(comm);
    if (comm.size() <= longestComm || !scanner.skip("ARRAY[")) {
        fields.add(name, comm);
        return;
    }

    std::string bytes;
    while (const std::uint8_t byte = scanner.integer<std::uint8_t>(16).value_or(0)) {
        bytes += char(byte);
        scanner.skip(", ");
    }
    fields.add(name, fields.keep(std::move(bytes)));
}

void addTask(FieldList& fields, const TaskFields& names, const Task& task)
{
    addComm(fields, names.comm, task.comm);
    fields.add(names.pid, task.pid);
    if (!task.priority.empty())
        fields.add(names.priority, task.priority);
}

/// The number after the key, as it is printed. Empty, with nothing consumed, if there is none.
std::string_view takeNumber(Scanner& scanner, std::string_view key)
{
    Scanner ahead = scanner;
    if (!ahead.skip(key))
        return {};

    const std::string_view start = ahead.rest();
    ahead.skip('-');
    const std::string_view digits = ahead.skip("0x") ? ahead.takeWhile(isHexDigit) : ahead.takeWhile(isDigit);
    if (digits.empty())
        return {};
    scanner = ahead;
    return start.substr(0, start.size() - ahead.rest().size());
}

/// The task whose name runs from the text's start to `pidAt`, where the key of its pid is.
std::optional<Task> taskAt(std::string_view text, std::size_t pidAt, const TaskKeys& keys)
{
    if (pidAt == npos)
        return std::nullopt;

    Scanner scanner(text.substr(pidAt));
    const std::string_view pid = takeNumber(scanner, keys.pid);
    const std::string_view priority = takeNumber(scanner, keys.priority);
    if (pid.empty())
        return std::nullopt;
    return Task{text.substr(0, pidAt), pid, priority, scanner.rest()};
}

std::optional<Task> lastTask(std::string_view text, const TaskKeys& keys)
{
    return taskAt(text, text.rfind(keys.pid), keys);
}

/// The last "NAME:1 [120]" of the text.
std::optional<Task> lastShortTask(std::string_view text)
{
    for (std::size_t colon = text.rfind(':'); colon != npos; colon = text.substr(0, colon).rfind(':')) {
        auto task = taskAt(text, colon, {":", " ["});
        if (task && !task->priority.empty() && task->rest.starts_with(']')) {
            task->rest.remove_prefix(1);
            return task;
        }
    }
    return std::nullopt;
}

/// The oldest kernels put "task " before a name. Returns whether it was there.
bool dropTaskWord(Task& task)
{
    Scanner scanner(task.comm);
    const bool wasThere = scanner.skip("task ");
    task.comm = scanner.rest();
    return wasThere;
}

void addSwitch(FieldList& fields, const Task& prev, std::string_view state, const Task& next)
{
    addTask(fields, prevFields, prev);
    fields.add("prev_state", state);
    addTask(fields, nextFields, next);
}

/// The first task that " prev_state=" follows. Its `rest` begins with the state.
std::optional<Task> findPrevTask(std::string_view text)
{
    constexpr TaskKeys keys{" prev_pid=", " prev_prio="};
    constexpr std::string_view stateKey = " prev_state=";
    for (std::size_t at = text.find(keys.pid); at != npos; at = text.find(keys.pid, at + 1)) {
        auto task = taskAt(text, at, keys);
        if (task && task->rest.starts_with(stateKey)) {
            task->rest.remove_prefix(stateKey.size());
            return task;
        }
    }
    return std::nullopt;
}

/// "prev_comm=a prev_pid=1 prev_prio=120 prev_state=S ==> next_comm=b next_pid=2 next_prio=120". The raw form has no
/// arrow.
bool readLongSwitch(std::string_view text, FieldList& fields)
{
    Scanner start(text);
    const auto prev = start.skip("prev_comm=") ? findPrevTask(start.rest()) : std::nullopt;
    if (!prev)
        return false;

    Scanner scanner(prev->rest);
    const std::string_view state = scanner.word();
    scanner.skip(" ==>");
    if (!scanner.skip(" next_comm="))
        return false;

    // A line that was cut after the next task's pid may have lost some of its digits.
    const auto next = lastTask(scanner.rest(), {" next_pid=", " next_prio="});
    if (!next || (next->priority.empty() && !prev->priority.empty()))
        return false;
    addSwitch(fields, *prev, state, *next);
    return true;
}

/// "a:1 [120] S ==> b:2 [120]", and the oldest form, "task a:1 [120] (S) ==> b:2 [120]", whose state is optional.
void readShortSwitch(std::string_view text, FieldList& fields)
{
    constexpr std::string_view arrow = " ==> ";
    constexpr std::size_t lastArrow = 80;
    for (std::size_t at = text.find(arrow); at < lastArrow; at = text.find(arrow, at + 1)) {
        auto prev = lastShortTask(text.substr(0, at));
        const auto next = lastShortTask(text.substr(at + arrow.size()));
        if (!prev || !next)
            continue;

        std::string_view state = trimmed(prev->rest);
        const bool mayBeOldest = state.empty() || state.starts_with('(');
        if (mayBeOldest && dropTaskWord(*prev))
            state = before(after(state, "(").value_or(""), ")");
        addSwitch(fields, *prev, state, *next);
        return;
    }
}

[[gnu::flatten]] void readSwitch(std::string_view text, TextEvent& event)
{
    if (!readLongSwitch(text, event.fields))
        readShortSwitch(text, event.fields);
}

/// "comm=a pid=1 prio=120 success=1 target_cpu=0". Newer kernels leave out the success, and NuttX the priority.
std::optional<Task> findLongWoken(std::string_view text)
{
    Scanner scanner(text);
    const auto task = scanner.skip("comm=") ? lastTask(scanner.rest(), {" pid=", " prio="}) : std::nullopt;
    const bool isWhole = task && (!task->priority.empty() || task->rest.starts_with(" target_cpu="));
    return isWhole ? task : std::nullopt;
}

/// The long form, trace-cmd's "a:1 [120] success=1 CPU:000", or the oldest, "task a:1 [120] success=1 [000]".
[[gnu::flatten]] void readWake(std::string_view text, TextEvent& event)
{
    if (const auto task = findLongWoken(text)) {
        addTask(event.fields, wokenFields, *task);
        event.fields.addPairs(task->rest);
        return;
    }

    auto task = lastShortTask(text);
    if (!task)
        return;
    const auto cpu = after(task->rest, "CPU:");
    if (!cpu)
        dropTaskWord(*task);
    addTask(event.fields, wokenFields, *task);
    event.fields.addPairs(before(task->rest, "CPU:"));
    if (cpu)
        event.fields.add("target_cpu", *cpu);
}

/// "comm=a pid=1 ...": a first field that can hold anything, and then the pid and more numbers.
void readNameThenPid(std::string_view text, TextEvent& event)
{
    const std::size_t pidAt = text.rfind(" pid=");
    if (pidAt == npos)
        return;

    const std::string_view first = text.substr(0, pidAt);
    if (const auto value = after(first, "="))
        addComm(event.fields, before(first, "="), *value);
    event.fields.addPairs(text.substr(pidAt));
}

/// Adds the name between the first `key` and the last `nextKey`, and returns the text from there on.
std::string_view addCommBetween(FieldList& fields, std::string_view text, std::string_view key,
                                std::string_view nextKey)
{
    const auto value = after(text, key);
    if (!value)
        return text;
    const std::size_t end = std::min(value->rfind(nextKey), value->size());
    addComm(fields, trimmed(before(key, "=")), value->substr(0, end));
    return value->substr(end);
}

/// "comm=a pid=1 child_comm=a child_pid=2", where the first two are the record's parent_comm and parent_pid.
void readFork(std::string_view text, TextEvent& event)
{
    const std::string_view parent = after(before(text, " child_comm="), "comm=").value_or("");
    const std::string_view pidKey = text.starts_with("parent_") ? " parent_pid=" : " pid=";
    if (const auto task = lastTask(parent, {pidKey, " prio="}))
        addTask(event.fields, {"parent_comm", "parent_pid"}, *task);
    event.fields.addPairs(addCommBetween(event.fields, text, " child_comm=", " child_pid="));
}

/// "pid=2 comm=a clone_flags=1200000 oom_score_adj=0".
void readNewTask(std::string_view text, TextEvent& event)
{
    event.fields.addPairs(before(text, " comm="));
    event.fields.addPairs(addCommBetween(event.fields, text, " comm=", " clone_flags="));
}

/// "pid=2 oldcomm=a newcomm=b oom_score_adj=0". Newer kernels leave out the pid.
void readRename(std::string_view text, TextEvent& event)
{
    event.fields.addPairs(before(text, "oldcomm="));
    addCommBetween(event.fields, text, "oldcomm=", " newcomm=");
    event.fields.addPairs(addCommBetween(event.fields, text, " newcomm=", " oom_score_adj="));
}

constexpr std::array dialects{
    Dialect{"sched_switch", readSwitch},
    Dialect{"sched_waking", readWake},
    Dialect{"sched_wakeup", readWake},
    Dialect{"sched_wakeup_new", readWake},
    Dialect{"sched_process_fork", readFork},
    Dialect{"task_newtask", readNewTask},
    Dialect{"task_rename", readRename},
    Dialect{"sched_process_exec", readNameThenPid},
    Dialect{"sched_migrate_task", readNameThenPid},
    Dialect{"sched_pi_setprio", readNameThenPid},
};

} // namespace

std::span<const Dialect> schedulerDialects()
{
    return dialects;
}

} // namespace tickscope::ftrace
