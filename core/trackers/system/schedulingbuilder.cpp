#include "trackers/system/schedulingbuilder.h"

#include "base/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace tickscope::kernel {

void SchedulingBuilder::add(std::span<const Event> events)
{
    if (events.empty())
        return;
    m_seen = {m_seen ? m_seen->begin : events.front().time, events.back().time};
    while (!events.empty()) {
        const auto next = events.first(std::min(events.size(), Prefetcher::eventsAtOnce));
        for (const ThreadId thread : m_prefetcher.fetchFor(next))
            m_waits.prefetch(thread);
        for (const Event& event : next)
            add(event);
        events = events.subspan(next.size());
    }
}

[[gnu::always_inline]] inline void SchedulingBuilder::add(const Event& event)
{
    if (event.context.level == Level::Application) [[unlikely]] {
        addOfApplication(event);
        return;
    }

    const CpuId cpu = event.context.cpu;
    if (event.context.followsGap) [[unlikely]]
        addGap(cpu, event.time);
    if (!m_cpus[cpu].lastEvent) [[unlikely]] {
        m_builder.cpu(cpu).hasEvents = true;
        m_lastCpuStart = event.time;
    }

    if (event.context.pid == runningTask) [[unlikely]] {
        if (!m_builder.records().hasWitnesses)
            m_runs.noteAnonymous(event);
        Event named = event;
        named.context.pid = m_runs.pidOn(cpu).value_or(runningTask);
        dispatch(named);
    } else {
        takeAsWitness(event);
        dispatch(event);
    }

    if (!std::holds_alternative<StackTrace>(event.payload))
        m_stacks.follow(event);

    const DowntimeTracker::Change change = m_downtime.follow(event);
    if (change.wentOffline) [[unlikely]]
        stopCpu(*change.wentOffline);
    if (change.suspendedSince) [[unlikely]]
        m_runs.leaveOut(cpu, {*change.suspendedSince, event.time});
    m_cpus[cpu].lastEvent = event.time;
}

void SchedulingBuilder::addOfApplication(const Event& event)
{
    const CpuId cpu = event.context.cpu;
    Nanos& lastEvent = m_cpus[cpu].lastOfApplication;
    if (event.context.followsGap)
        m_calls.addGap(cpu, {lastEvent, event.time});
    lastEvent = event.time;

    m_builder.cpu(cpu);
    m_builder.noteTask(event.context);
    std::visit([&](const auto& payload) { handle(event, payload); }, event.payload);
}

void SchedulingBuilder::endEvents()
{
    for (const auto& [id, cpu] : m_builder.records().cpus)
        m_interrupts.flush(id);
    m_builder.uniteGaps();

    // Each CPU's buffer lost its oldest events, so the trace is whole only from where the last of them begins.
    if (m_trace.problems().count(problem::bufferOverrun) > 0)
        m_trace.problems().addLoss({problem::bufferOverrun, TimeRange{-limits::nanos, m_lastCpuStart}});
}

void SchedulingBuilder::finish(TimeRange range)
{
    m_waits.finish(range);
    if (m_interrupts.addPreempted())
        m_runs.recountInterruptions();
    m_activities.finish(range.end);
    m_calls.finish();
    m_operations.finish();
    m_stacks.finish();
}

inline void SchedulingBuilder::takeAsWitness(const Event& event)
{
    if (event.context.pid != 0)
        m_builder.noteTask(event.context);
    // A switch names its own witness.
    if (!std::holds_alternative<Switch>(event.payload))
        m_waits.witness(event);
}

void SchedulingBuilder::addGap(CpuId cpu, std::optional<Nanos> nextEvent)
{
    const auto lastEvent = m_cpus[cpu].lastEvent;
    const TimeRange seen = m_seen.value_or(TimeRange{});
    const TimeRange gap{lastEvent.value_or(seen.begin), nextEvent.value_or(seen.end)};
    stopCpu(cpu);
    m_calls.addGap(cpu, gap);
    m_stacks.addGap(cpu);
    m_timers.forgetAll();
    m_builder.cpu(cpu).gaps.append({gap.begin, gap.end});

    // With no event on one side, the lost ones may reach beyond the trace.
    const TimeRange lost{lastEvent.value_or(-limits::nanos), nextEvent.value_or(limits::nanos)};
    m_trace.problems().addLoss({problem::lostEvents, lost});
}

void SchedulingBuilder::stopCpu(CpuId cpu)
{
    const auto lastEvent = m_cpus[cpu].lastEvent;
    if (!lastEvent)
        return;
    m_cpus[cpu].exitedIrq = none;
    m_interrupts.flush(cpu);
    m_waits.stopCpu(cpu, *lastEvent);
}

inline Waker SchedulingBuilder::wakerOf(const Event& event)
{
    // A threaded handler is woken just after its irq's exit.
    constexpr Nanos latestAfterExit = 100'000;
    const Context& context = event.context;
    const ActivityId innermost = m_interrupts.innermost(context.cpu);
    const bool isInIrq = innermost != none && m_builder.activity(innermost).kind == Kind::Irq;
    if (context.level == Level::HardIrq && !isInIrq) {
        const CpuState& cpu = m_cpus[context.cpu];
        if (cpu.exitedIrq != none && event.time - cpu.exitedAt <= latestAfterExit)
            return {Waker::Type::Interrupt, cpu.exitedIrq};
        return {Waker::Type::SomeIrq};
    }

    if (innermost != none)
        return {Waker::Type::Interrupt, innermost};
    if (context.level == Level::Softirq)
        return {Waker::Type::SomeSoftirq};
    if (context.pid == runningTask)
        return {Waker::Type::Unknown};
    if (context.pid == 0)
        return {Waker::Type::Idle};
    return {Waker::Type::Thread, m_builder.threadOf(context.pid)};
}

void SchedulingBuilder::addTick(const Event& event, Kind kind, NameId row)
{
    m_builder.addTick(m_builder.activityOf(kind, row), event.time, event.context.cpu);
}

void SchedulingBuilder::addTickOfType(const Event& event)
{
    NameId& row = m_tickRowByType[event.type];
    if (row == emptyName)
        row = m_trace.names().intern(fmt::format("event:{}", m_trace.names()[event.type]));
    addTick(event, Kind::Event, row);
}

/// Tests for the commonest events first: that predicts better than the jump table of std::visit.
inline void SchedulingBuilder::dispatch(const Event& event)
{
    if (const auto* irq = std::get_if<IrqEdge>(&event.payload)) {
        handle(event, *irq);
        return;
    }

    if (const auto* wake = std::get_if<Wake>(&event.payload))
        handle(event, *wake);
    else if (const auto* change = std::get_if<Switch>(&event.payload))
        handle(event, *change);
    else if (!std::holds_alternative<IdleChange>(event.payload))
        std::visit([&](const auto& payload) { handle(event, payload); }, event.payload);

    if (!std::holds_alternative<Silent>(event.payload) && !std::holds_alternative<StackTrace>(event.payload))
        m_cpus[event.context.cpu].exitedIrq = none;
}

void SchedulingBuilder::handle(const Event& event, const Tick& tick)
{
    addTick(event, tick.kind, tick.row);
}

void SchedulingBuilder::handle(const Event& event, const Malformed& malformed)
{
    addTick(event, Kind::Event, malformed.row);
    const std::string message =
        fmt::format("the fields of {} cannot be read, so it is only a tick", m_trace.names()[malformed.row]);
    m_trace.problems().noteLoss({problem::malformedEvent, Loss::moment(event.time), event.line}, message, event.time);
}

inline void SchedulingBuilder::handle(const Event& event, const Switch& change)
{
    m_interrupts.switchTask(event, change);
    m_waits.switchTask(event, change);
    m_calls.switchTask(event, change);
    if (change.prevState == taskstate::blocked)
        m_stacks.noteBlock(event, change);
}

inline void SchedulingBuilder::handle(const Event& event, const Wake& wake)
{
    const WakeupId id = m_waits.wake(event, wake, wakerOf(event));
    if (!m_hasSleepTimers || wake.pid == 0)
        return;

    const auto lateness = m_timers.takeLateness(event.context.cpu, m_builder.threadOf(wake.pid));
    // Timers count nanoseconds, which cannot be set against a clock that counts ticks.
    if (id == none || !lateness || m_trace.draft().unit != TimeUnit::Nanoseconds)
        return;
    m_builder.records().wakeups.change(id, [&](Wakeup& wakeup) {
        wakeup.timerLateness = lateness->time;
        wakeup.expiryNanos = std::uint32_t(std::clamp<Nanos>(event.time - lateness->foundAt, 0, none));
    });
}

void SchedulingBuilder::handle(const Event& event, const NewTask& task)
{
    m_waits.newTask(event.time, task.pid, task.name);
}

void SchedulingBuilder::handle(const Event& event, const Rename& rename)
{
    const ThreadId thread = m_builder.threadOf(rename.pid.value_or(event.context.pid));
    if (thread == none)
        return;

    // A thread can rename another, and without a pid only the old name tells. The name before the CPU column is
    // looked up when the trace is printed, so it may be the new one already.
    const bool hadOldName = m_builder.isNamed(thread, rename.oldName);
    const bool showsNewName = !m_builder.hasTrueName(thread) && m_builder.isNamed(thread, rename.name);
    if (rename.pid || hadOldName || showsNewName)
        m_builder.name(thread, rename.name);
}

void SchedulingBuilder::handle(const Event& event, const Exec& exec)
{
    addTick(event, Kind::Event, exec.row);
    m_waits.exec(event, exec);
}

void SchedulingBuilder::handle(const Event& event, const Migration& migration)
{
    addTick(event, Kind::Event, migration.row);
    m_waits.migrate(event.time, migration);
}

void SchedulingBuilder::handle(const Event& event, const PriorityChange& change)
{
    addTick(event, Kind::Event, change.row);
    m_waits.changePriority(event.time, change);
}

inline void SchedulingBuilder::handle(const Event& event, const IrqEdge& irq)
{
    CpuState& cpu = m_cpus[event.context.cpu];
    cpu.exitedIrq = none;
    if (event.context.level == Level::Task)
        m_stacks.followUnflagged(event, irq);
    if (irq.edge == Edge::Begin) {
        m_interrupts.enter(event, irq);
        return;
    }

    const ActivityId exited = m_interrupts.exit(event, irq);
    if (irq.source != IrqSource::Softirq) {
        cpu.exitedIrq = exited;
        cpu.exitedAt = event.time;
    }
}

void SchedulingBuilder::handle(const Event& event, const IpiSend& ipi)
{
    addTick(event, Kind::Event, ipi.row);
    for (std::uint64_t targets = ipi.targets; targets != 0; targets &= targets - 1) {
        const auto target = CpuId(ipi.firstCpu + std::countr_zero(targets));
        if (!m_cpus[target].lastEvent)
            continue;
        const ThreadId sender = m_builder.threadOf(event.context.pid);
        m_builder.cpu(target).ipis.append({{event.time, event.time}, sender, event.context.cpu});
    }
}

void SchedulingBuilder::handle(const Event& event, const SuspendStep& step)
{
    m_activities.add(event, {Kind::Power, Pairing::Queue, step.edge, step.row, step.row});
    m_operations.follow(step);
}

void SchedulingBuilder::handle(const Event& event, const RunnableCount& count)
{
    addTickOfType(event);
    CounterTrack*& track = m_runnable[count.cpu];
    if (!track) {
        track = &m_trace.addCounter();
        m_builder.records().runnable[count.cpu] = track;

        // Every change is logged, so the count before the first one had held since the start.
        const Nanos start = m_seen.value_or(TimeRange{}).begin;
        if (count.threadsBefore && start < event.time)
            track->append(start, *count.threadsBefore);
    }
    track->append(event.time, count.threads);
}

void SchedulingBuilder::handle(const Event& event, const CutMark&)
{
    addTickOfType(event);
    m_builder.records().cutTimes.insert(event.time);
}

void SchedulingBuilder::handle(const Event& event, const OverLimit& over)
{
    addTickOfType(event);
    if (m_trace.draft().records<Catch>())
        return;
    const TimeRange range{event.time - over.duration, event.time};
    m_trace.addRecords<Catch>() = {over.what, range, event.context.cpu, over.pid};
}

void SchedulingBuilder::handle(const Event& event, const ProfileSample&)
{
    addTickOfType(event);
    m_stacks.addSample(event);
}

void SchedulingBuilder::handle(const Event& event, const BlockedReason& reason)
{
    addTickOfType(event);
    m_stacks.add(event, reason);
}

void SchedulingBuilder::handle(const Event& event, const SleepTimer& timer)
{
    addTick(event, Kind::Event, timer.row);
    m_timers.arm(event, timer);
    m_hasSleepTimers = true;
}

} // namespace tickscope::kernel
