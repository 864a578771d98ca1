#include "formats/tracedat/fastpath.h"

#include "base/limits.h"
#include "formats/tracedat/recordfields.h"
#include "trackers/linux/taskstate.h"

#include <optional>
#include <string>
#include <utility>

namespace tickscope::tracedat {

using namespace kernel;

namespace {

const Field* findInt(const EventFormat& format, std::string_view name)
{
    const Field* field = format.find(name);
    return field && field->type == Field::Type::Number && field->size == 4 ? field : nullptr;
}

/// The task whose fields' names begin with `prefix`.
std::optional<FastPath::TaskLayout> findTask(const EventFormat& format, const std::string& prefix)
{
    const Field* comm = format.find(prefix + "comm");
    const Field* pid = findInt(format, prefix + "pid");
    const Field* priority = findInt(format, prefix + "prio");
    if (!comm || comm->type != Field::Type::Text || !pid || !priority)
        return std::nullopt;
    return FastPath::TaskLayout{*comm, *pid, *priority};
}

FastPath::Layout switchLayout(const EventFormat& format)
{
    const auto prev = findTask(format, "prev_");
    const auto next = findTask(format, "next_");
    if (!prev || !next || !format.taskState)
        return {};
    return FastPath::SwitchLayout{&format, *prev, *next, format.fields[*format.taskState]};
}

/// The old kernels' wakeups, which can fail, are left to the rule.
FastPath::Layout wakeLayout(const EventFormat& format, WakeKind kind)
{
    const auto task = findTask(format, "");
    const Field* targetCpu = findInt(format, "target_cpu");
    if (!task || !targetCpu || format.find("success"))
        return {};
    return FastPath::WakeLayout{*task, *targetCpu, kind};
}

FastPath::Layout idleLayout(const EventFormat& format)
{
    const Field* cpu = findInt(format, "cpu_id");
    const Field* state = findInt(format, "state");
    if (!cpu || !state)
        return {};
    return FastPath::IdleLayout{*cpu, *state};
}

std::int32_t intIn(const Record& record, const Field& field)
{
    return std::int32_t(record.bits(field));
}

/// A task with a negative pid, or a priority that is not plainly one, is left to the rule.
bool isUsual(EventPid pid, std::int32_t priority)
{
    return pid >= 0 && priority >= -1 && std::in_range<std::int16_t>(priority);
}

bool readIdle(const FastPath::IdleLayout& layout, const Record& record, IdleChange& change)
{
    const std::uint64_t cpu = record.bits(layout.cpu);
    change.cpu = CpuId(cpu);
    change.state = intIn(record, layout.state);
    return cpu < limits::cpus && change.state >= activeState && change.state <= deepestIdleState;
}

} // namespace

FastPath::Layout FastPath::layoutOf(const EventFormat& format)
{
    if (format.name == "sched_switch")
        return switchLayout(format);
    if (format.name == "sched_waking")
        return wakeLayout(format, WakeKind::Waking);
    if (format.name == "sched_wakeup")
        return wakeLayout(format, WakeKind::Wakeup);
    if (format.name == "cpu_idle")
        return idleLayout(format);
    return {};
}

/// Flattened, as calls would be a large part of the few instructions that a record takes.
[[gnu::flatten]] bool FastPath::read(const Layout& layout, const Record& record, Payload& payload)
{
    if (const auto* idle = std::get_if<IdleLayout>(&layout))
        return readIdle(*idle, record, payload.emplace<IdleChange>());
    if (const auto* change = std::get_if<SwitchLayout>(&layout))
        return readSwitch(*change, record, payload.emplace<Switch>());
    if (const auto* wake = std::get_if<WakeLayout>(&layout))
        return readWake(*wake, record, payload.emplace<Wake>());
    return false;
}

bool FastPath::readSwitch(const SwitchLayout& layout, const Record& record, Switch& change)
{
    const std::int32_t prevPriority = intIn(record, layout.prev.priority);
    const std::int32_t nextPriority = intIn(record, layout.next.priority);
    change.prevPid = intIn(record, layout.prev.pid);
    change.nextPid = intIn(record, layout.next.pid);
    change.prevName = commIn(record, layout.prev.comm);
    change.nextName = commIn(record, layout.next.comm);
    change.prevPriority = std::int16_t(prevPriority);
    change.nextPriority = std::int16_t(nextPriority);
    change.prevState = m_stateLetters.get(record.data(layout.state), [&] {
        return tracepoint::stateLetter(taskStateText(*layout.format, record.bits(layout.state)));
    });
    return isUsual(change.prevPid, prevPriority) && isUsual(change.nextPid, nextPriority);
}

bool FastPath::readWake(const WakeLayout& layout, const Record& record, Wake& wake)
{
    const std::int32_t priority = intIn(record, layout.task.priority);
    wake.pid = intIn(record, layout.task.pid);
    wake.name = commIn(record, layout.task.comm);
    wake.priority = std::int16_t(priority);
    wake.kind = layout.kind;
    wake.success = true;

    const std::uint64_t targetCpu = record.bits(layout.targetCpu);
    wake.targetCpu = CpuId(targetCpu);
    return isUsual(wake.pid, priority) && targetCpu < limits::cpus;
}

NameId FastPath::commIn(const Record& record, const Field& field)
{
    const std::string_view bytes = record.data(field);
    return m_comms.get(bytes, [&] { return m_names.intern(untilNul(bytes)); });
}

} // namespace tickscope::tracedat
