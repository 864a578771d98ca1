#include "formats/ownlog/schedule.h"

#include "base/text.h"

namespace tickscope::ownlog {

using namespace kernel;

Schedule::Schedule(TraceBuilder& trace, const Column<Entry>& entries)
    : m_trace(trace)
    , m_kernel(trace)
    , m_isTask(trace.names().size())
{
    m_kernel.records().profile = &profile::ownLog;
    m_kernel.records().isOfFtrace = false;
    for (const Entry& entry : entries)
        m_isTask[entry.task] = true;

    // A switch can name its task in either column, so any number in the log could be one's own.
    for (NameId name = 0; name < m_isTask.size(); ++name) {
        const auto number = parseInteger<EventPid>(trace.names()[name]);
        if (number > 0 && m_takenPids.insert(*number).second)
            m_pids[name] = *number;
    }
}

bool Schedule::isIdle(NameId task) const
{
    const std::string_view name = m_trace.names()[task];
    return name == "idle" || name == "Idle" || name == "IDLE";
}

EventPid Schedule::pidOf(NameId task)
{
    if (isIdle(task))
        return 0;
    EventPid& pid = m_pids[task];
    while (pid == 0) {
        if (m_takenPids.insert(++m_lastGivenPid).second)
            pid = m_lastGivenPid;
    }
    return pid;
}

void Schedule::add(const Entry& entry, Nanos time, const Payload& payload)
{
    const Context context{
        .pid = runningTask, .cpu = entry.cpu, .followsGap = std::exchange(m_cpus[entry.cpu].followsBreak, false)};
    m_events.push_back({time, entry.place, entry.line, entry.event, context, payload});
}

void Schedule::switchTask(const Entry& entry, Nanos time)
{
    // Where a line has both, its task is mostly the one that is leaving, unless its name is only a function's.
    const bool namesTask = entry.name != emptyName && entry.name < m_isTask.size() && m_isTask[entry.name];
    const bool isNextInName = entry.task == emptyName || namesTask || isIdle(entry.name);
    const NameId next = isNextInName ? entry.name : entry.task;
    if (next == emptyName) {
        m_trace.problems().noteLoss({problem::malformedEvent, Loss::moment(time), entry.line}, "a switch names no task",
                                    time);
        return;
    }

    const NameId previous = std::exchange(m_cpus[entry.cpu].task, next);
    if (previous == next)
        return;
    if (isInInterrupt(entry.cpu))
        m_cpus[entry.cpu].pendingSwitch = m_events.size();
    const EventPid previousPid = previous == emptyName ? 0 : pidOf(previous);
    add(entry, time,
        Switch{previousPid, pidOf(next), previous, next, unknownPriority, unknownPriority, unknownTaskState});
}

void Schedule::addIrqEdge(const Entry& entry, Nanos time, Edge edge)
{
    // No CPU nests this deep: such a stack means that exits were not logged.
    constexpr std::size_t deepest = 64;
    CpuState& cpu = m_cpus[entry.cpu];
    NameId name = entry.name;
    if (name == emptyName)
        name = edge == Edge::End && !cpu.openIrqs.empty() ? cpu.openIrqs.back() : m_trace.names().intern("irq");
    add(entry, time, IrqEdge{IrqSource::Handler, edge, name, name});

    if (cpu.openIrqs.size() == deepest)
        cpu.openIrqs.clear();
    // Its exit, and its own re-entry too, end an interrupt and those on top of it.
    cpu.openIrqs.erase(std::ranges::find(cpu.openIrqs, name), cpu.openIrqs.end());
    const auto pending = cpu.openIrqs.empty() ? std::exchange(cpu.pendingSwitch, std::nullopt) : std::nullopt;
    if (edge == Edge::Begin) {
        cpu.openIrqs.push_back(name);
    } else if (pending) {
        // An RTOS chooses the next task within an interrupt, and that task runs once the interrupt has returned.
        const Payload change = std::exchange(m_events[*pending].payload, Silent{});
        add(entry, time, change);
    }
}

void Schedule::addBreak()
{
    for (std::size_t cpu = 0; cpu < m_cpus.size(); ++cpu)
        m_cpus[cpu] = {.followsBreak = true};
}

bool Schedule::addCalls(NameId task, const CallTrack& calls)
{
    RecordsBuilder& builder = m_kernel.recordsBuilder();
    const ThreadId thread = builder.threadOf(pidOf(task));
    if (thread == none)
        return false;
    builder.name(thread, task);
    builder.thread(thread).calls.functions = &calls;
    return true;
}

void Schedule::finish()
{
    m_kernel.power().add(m_events);
    m_kernel.scheduling().add(m_events);
    m_kernel.finish({}, {});
}

} // namespace tickscope::ownlog
