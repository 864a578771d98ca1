#include "base/text.h"
#include "model/stacks.h"
#include "trackers/linux/rules.h"
#include "trackers/linux/taskstate.h"

#include <array>
#include <utility>

namespace tickscope::tracepoint {

using namespace kernel;

namespace {

namespace field {
const FieldName comm{"comm"};
const FieldName pid{"pid"};
const FieldName prio{"prio"};
const FieldName success{"success"};
const FieldName prevComm{"prev_comm"};
const FieldName prevPid{"prev_pid"};
const FieldName prevPrio{"prev_prio"};
const FieldName prevState{"prev_state"};
const FieldName nextComm{"next_comm"};
const FieldName nextPid{"next_pid"};
const FieldName nextPrio{"next_prio"};
const FieldName childComm{"child_comm"};
const FieldName childPid{"child_pid"};
const FieldName oldComm{"oldcomm"};
const FieldName newComm{"newcomm"};
const FieldName oldPid{"old_pid"};
const FieldName origCpu{"orig_cpu"};
const FieldName destCpu{"dest_cpu"};
const FieldName targetCpu{"target_cpu"};
const FieldName oldPrio{"oldprio"};
const FieldName newPrio{"newprio"};
const FieldName cpu{"cpu"};
const FieldName nrRunning{"nr_running"};
const FieldName change{"change"};
const FieldName caller{"caller"};
} // namespace field

std::optional<EventPid> pidIn(const Input& event, const FieldName& name)
{
    const auto pid = event.fields.number<EventPid>(name);
    return pid >= 0 ? pid : std::nullopt;
}

NameId commIn(const Input& event, const FieldName& name)
{
    return event.names.intern(event.fields.text(name).value_or(""));
}

std::optional<std::int16_t> priorityIn(const Input& event, const FieldName& name)
{
    const auto priority = event.fields.number<std::int64_t>(name);
    // trace-cmd prints the -1 of a deadline task as 4294967295.
    if (priority == 0xffffffff)
        return -1;
    if (!priority || !std::in_range<std::int16_t>(*priority))
        return std::nullopt;
    return std::int16_t(*priority);
}

/// NuttX leaves the priority out of its switches and wakeups.
std::optional<std::int16_t> priorityIfAnyIn(const Input& event, const FieldName& name)
{
    if (const auto priority = priorityIn(event, name))
        return priority;
    return event.fields.has(name) ? std::nullopt : std::optional(unknownPriority);
}

/// Switches and wakeups are most of a trace, so their helpers are flattened into them.
[[gnu::flatten]] Meaning switchTask(const Input& event)
{
    const auto prevPid = pidIn(event, field::prevPid);
    const auto nextPid = pidIn(event, field::nextPid);
    const auto prevPriority = priorityIfAnyIn(event, field::prevPrio);
    const auto nextPriority = priorityIfAnyIn(event, field::nextPrio);
    if (!prevPid || !nextPid || !prevPriority || !nextPriority)
        return std::nullopt;

    return Switch{.prevPid = *prevPid,
                  .nextPid = *nextPid,
                  .prevName = commIn(event, field::prevComm),
                  .nextName = commIn(event, field::nextComm),
                  .prevPriority = *prevPriority,
                  .nextPriority = *nextPriority,
                  .prevState = stateLetter(event.fields.text(field::prevState).value_or(""))};
}

template <WakeKind kind>
[[gnu::flatten]] Meaning wake(const Input& event)
{
    const auto pid = pidIn(event, field::pid);
    const auto priority = priorityIfAnyIn(event, field::prio);
    if (!pid || !priority)
        return std::nullopt;

    const bool hasFailed = event.fields.number<int>(field::success) == 0;
    return Wake{*pid, commIn(event, field::comm), *priority, kind, !hasFailed, cpuIn(event, field::targetCpu)};
}

Meaning forkProcess(const Input& event)
{
    const auto pid = pidIn(event, field::childPid);
    if (!pid)
        return std::nullopt;
    return NewTask{*pid, commIn(event, field::childComm)};
}

Meaning newTask(const Input& event)
{
    const auto pid = pidIn(event, field::pid);
    if (!pid)
        return std::nullopt;
    return NewTask{*pid, commIn(event, field::comm)};
}

Meaning renameTask(const Input& event)
{
    if (!event.fields.has(field::newComm))
        return std::nullopt;
    return Rename{pidIn(event, field::pid), commIn(event, field::newComm), commIn(event, field::oldComm)};
}

/// It is only a tick unless the pid changes.
Meaning exec(const Input& event)
{
    const Tick tick = eventTick(event);
    const EventPid pid = pidIn(event, field::pid).value_or(0);
    const EventPid oldPid = pidIn(event, field::oldPid).value_or(0);
    if (pid == 0 || oldPid == 0 || pid == oldPid)
        return tick;
    return Exec{pid, oldPid, tick.row};
}

/// The oldest kernels' form has other fields, and is only a tick.
Meaning migrate(const Input& event)
{
    const Tick tick = eventTick(event);
    const auto pid = pidIn(event, field::pid);
    const auto fromCpu = cpuIn(event, field::origCpu);
    if (!pid || !fromCpu)
        return tick;
    return Migration{*pid, *fromCpu, tick.row, cpuIn(event, field::destCpu)};
}

Meaning changePriority(const Input& event)
{
    const auto pid = pidIn(event, field::pid);
    const auto from = priorityIn(event, field::oldPrio);
    const auto to = priorityIn(event, field::newPrio);
    if (!pid || !from || !to)
        return std::nullopt;
    return PriorityChange{*pid, *from, *to, eventTick(event).row};
}

/// Mainline has only a hook here, so the event's fields are those of whichever module logs it.
Meaning countRunnable(const Input& event)
{
    const auto cpu = cpuIn(event, field::cpu);
    const auto threads = event.fields.number<std::uint32_t>(field::nrRunning);
    if (!cpu || !threads)
        return eventTick(event);

    RunnableCount count{*cpu, *threads};
    const auto change = event.fields.number<std::int32_t>(field::change);
    if (change && std::in_range<std::uint32_t>(std::int64_t(*threads) - *change))
        count.threadsBefore = std::uint32_t(std::int64_t(*threads) - *change);
    return count;
}

Meaning blockedReason(const Input& event)
{
    const auto pid = pidIn(event, field::pid);
    const std::string_view caller = bareSymbol(event.fields.text(field::caller).value_or(""));

    // A kernel that hides its symbols prints an address, or nothing. A recording may also have lost them.
    if (!pid || caller.empty() || isDigit(caller.front()) || caller == unknownFrame)
        return eventTick(event);
    return BlockedReason{*pid, event.names.intern(caller)};
}

Meaning markCut(const Input&)
{
    return CutMark{};
}

constexpr std::array rules{
    Rule{"sched_switch", switchTask},
    Rule{"sched_waking", wake<WakeKind::Waking>},
    Rule{"sched_wakeup", wake<WakeKind::Wakeup>},
    Rule{"sched_wakeup_new", wake<WakeKind::WakeupNew>},
    Rule{"sched_process_fork", forkProcess},
    Rule{"task_newtask", newTask},
    Rule{"task_rename", renameTask},
    Rule{"sched_process_exec", exec},
    Rule{"sched_migrate_task", migrate},
    Rule{"sched_pi_setprio", changePriority},
    Rule{"sched_update_nr_running", countRunnable},
    Rule{"sched_blocked_reason", blockedReason},
    Rule{"tickscope_cut", markCut, Rule::Reads::Nothing},
};

} // namespace

std::span<const Rule> schedulerRules()
{
    return rules;
}

} // namespace tickscope::tracepoint
