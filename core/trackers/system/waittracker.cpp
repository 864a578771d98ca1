#include "trackers/system/waittracker.h"

#include <algorithm>
#include <utility>

namespace tickscope::kernel {

namespace {

/// A sched_waking can come this long before its thread leaves the CPU, and still be meant for that sleep.
constexpr Nanos earliestWaking = 1'000'000;
/// Without sched_wakeup, a migration this soon after sched_waking is taken for the wakeup's choice of a CPU.
constexpr Nanos latestPlacement = 100'000;

/// Whether a sched_waking began it, and its sched_wakeup has not come.
bool isUndelivered(const Wakeup& wakeup)
{
    return wakeup.kind == WakeKind::Waking && wakeup.deliveryNanos == none;
}

Boost endBoost(Thread& thread, Nanos time)
{
    Boost boost = thread.boosts.all().back();
    boost.end = time;
    thread.boosts.replaceLast(boost);
    return boost;
}

} // namespace

/// The event's thread is on a CPU where no switch had put it.
void WaitTracker::noteUnexpected(const Event& event)
{
    const ThreadId id = m_builder.threadOf(event.context.pid);
    if (id == none || m_threads[id].status == Status::Running)
        return;
    discardWait(m_threads[id]);
    m_threads[id].status = Status::Sleeping;
    Column<Departure>& strays = m_builder.thread(id).strayDepartures;
    const bool repeatsLast =
        !strays.empty() && strays.back().state == stillRunning && strays.back().time >= m_threads[id].since;
    if (!repeatsLast)
        strays.append({event.time, stillRunning});
}

void WaitTracker::stopCpu(CpuId cpu, Nanos time)
{
    forgetRunning(cpu);
    m_earlyWakeups[cpu].reset();
    m_runs.stopCpu(cpu, time);
}

void WaitTracker::switchTask(const Event& event, const Switch& change)
{
    const CpuId cpu = event.context.cpu;
    const ThreadId prev = m_builder.threadOf(change.prevPid);
    const ThreadId next = m_builder.threadOf(change.nextPid);
    // An idle task with priority 0 is NuttX's: Linux gives its own 120 or 140.
    if (change.prevPid == 0 && change.prevPriority == 0 && change.nextPriority > 0) [[unlikely]]
        m_records.profile = &profile::nuttxAsFtrace;
    m_records.showsWaits = m_records.showsWaits || change.prevState != unknownTaskState;

    forgetRunning(cpu);
    const bool isProved = m_runs.switchTask(event, change);
    if (prev != none) {
        if (!isProved)
            m_builder.thread(prev).strayDepartures.append({event.time, change.prevState});
        if (change.prevName != none)
            m_builder.name(prev, change.prevName);
        switchOut(prev, event, change.prevState);
    }
    m_earlyWakeups[cpu].reset();
    if (next != none) {
        m_builder.name(next, change.nextName);
        switchIn(next, event.time, cpu, change.nextPriority);
    }
}

void WaitTracker::exec(const Event& event, const Exec& exec)
{
    const CpuId cpu = event.context.cpu;
    const ThreadId old = m_runs.threadOn(cpu);
    if (!m_runs.handOver(event, exec))
        return;
    m_threads[old].status = Status::Sleeping;
    ThreadState& state = m_threads[m_runs.threadOn(cpu)];
    discardWait(state);
    state.status = Status::Running;
    state.cpu = cpu;
}

void WaitTracker::forgetRunning(CpuId cpu)
{
    const ThreadId running = m_runs.threadOn(cpu);
    if (running == none)
        return;
    ThreadState& thread = m_threads[running];
    if (thread.status == Status::Running && thread.cpu == cpu)
        thread.status = Status::Sleeping;
}

void WaitTracker::switchOut(ThreadId thread, const Event& event, char state)
{
    ThreadState& current = m_threads[thread];
    discardWait(current);
    current.since = event.time;
    current.wasInSwitch = true;
    if (state == taskstate::runnable) {
        current.status = Status::Waiting;
        current.queue = event.context.cpu;
        return;
    }

    const Status asleep = state == taskstate::blocked ? Status::Blocked : Status::Sleeping;
    current.status = asleep;
    std::optional<Wakeup>& early = m_earlyWakeups[event.context.cpu];
    if (!early || early->thread != thread)
        return;
    const bool isForThisSleep = event.time - early->time <= earliestWaking && state != unknownTaskState;
    if (isForThisSleep) {
        early->time = event.time;
        early->end = event.time;
        beginWait(*early);
        current.ifUnconfirmed = asleep;
    }
}

void WaitTracker::switchIn(ThreadId thread, Nanos time, CpuId cpu, std::int16_t priority)
{
    ThreadState& state = m_threads[thread];
    // NuttX's wake events have no priority.
    if (state.wakeup != none && m_records.wakeups[state.wakeup].priority == unknownPriority) [[unlikely]]
        m_records.wakeups.change(state.wakeup, [&](Wakeup& wakeup) { wakeup.priority = priority; });
    state.ifUnconfirmed.reset();
    endWait(thread, time, cpu);
    state.status = Status::Running;
    state.cpu = cpu;
    state.wasInSwitch = true;
    m_builder.thread(thread).switchIns.append(time);
}

WakeupId WaitTracker::beginWait(const Wakeup& wakeup)
{
    ThreadState& state = m_threads[wakeup.thread];
    state.status = Status::Waiting;
    state.since = wakeup.time;
    state.wakeup = std::uint32_t(m_records.wakeups.size());
    m_records.wakeups.append(wakeup);
    return state.wakeup;
}

void WaitTracker::endWait(ThreadId thread, Nanos time, std::optional<CpuId> cpu)
{
    ThreadState& state = m_threads[thread];
    if (state.ifUnconfirmed)
        discardWait(state);
    if (state.status == Status::Blocked)
        m_builder.trace().addIfMissing(m_builder.thread(thread).blocked).append({{state.since, time}});
    if (state.status != Status::Waiting)
        return;

    Wait wait{{state.since, time}, std::nullopt, cpu};
    if (state.wakeup != none) {
        wait.wakeup = state.wakeup;
        m_records.wakeups.change(state.wakeup, [&](Wakeup& wakeup) {
            wakeup.end = time;
            wakeup.cpu = cpu.value_or(0);
            wakeup.outcome = cpu ? Wakeup::Outcome::Ran : Wakeup::Outcome::Waiting;
        });
    }
    m_builder.thread(thread).waits.append(wait);
    state.wakeup = none;
}

void WaitTracker::discardWait(ThreadState& state)
{
    if (state.wakeup != none)
        m_records.discardWakeup(state.wakeup);
    state.wakeup = none;
    state.status = state.ifUnconfirmed.value_or(Status::Sleeping);
    state.ifUnconfirmed.reset();
}

/// Takes the sched_wakeup that follows a sched_waking, at which the thread enters a queue.
void WaitTracker::deliver(ThreadId thread, Nanos time)
{
    ThreadState& state = m_threads[thread];
    m_records.wakeups.change(state.wakeup, [time](Wakeup& begun) {
        begun.deliveryNanos = std::uint32_t(std::min<Nanos>(time - begun.time, none));
    });
    state.ifUnconfirmed.reset();
    // Until now it was in no queue, so its migrations only chose one.
    Column<QueueChange>& changes = m_builder.thread(thread).queueChanges;
    while (!changes.empty() && changes.back().time > state.since)
        changes.truncate(changes.size() - 1);
}

WakeupId WaitTracker::wake(const Event& event, const Wake& wake, Waker waker)
{
    if (wake.kind == WakeKind::WakeupNew)
        newTask(event.time, wake.pid, wake.name);
    const ThreadId thread = m_builder.threadOf(wake.pid);
    if (thread == none)
        return none;
    m_builder.name(thread, wake.name);
    m_records.showsWaits = true;
    if (!wake.success)
        return none;
    if (wake.targetCpu || m_threads[thread].status != Status::Waiting)
        m_threads[thread].queue = wake.targetCpu;

    const Wakeup wakeup{.time = event.time,
                        .end = event.time,
                        .thread = thread,
                        .wakerId = waker.id,
                        .wakerCpu = event.context.cpu,
                        .priority = wake.priority,
                        .wakerType = waker.type,
                        .kind = wake.kind};
    ThreadState& state = m_threads[thread];
    if (state.status == Status::Running) {
        // The thread may be on its way to sleep, which switchOut() will see.
        if (wake.kind == WakeKind::Waking)
            m_earlyWakeups[state.cpu] = wakeup;
        else
            m_earlyWakeups[state.cpu].reset();
        return none;
    }
    if (state.status == Status::Waiting) {
        const bool wasPreempted = state.wakeup == none;
        if (wasPreempted)
            return none;

        // Wake events of different kinds are steps of one wakeup.
        const Wakeup begun = m_records.wakeups[state.wakeup];
        if (begun.kind != wake.kind) {
            if (isUndelivered(begun))
                deliver(thread, event.time);
            return none;
        }

        // A second of the same kind means that the thread ran, unseen, in between.
        discardWait(state);
    }

    endWait(thread, event.time, std::nullopt);
    return beginWait(wakeup);
}

void WaitTracker::migrate(Nanos time, const Migration& migration)
{
    const ThreadId thread = m_builder.threadOf(migration.pid);
    if (thread == none || m_threads[thread].status != Status::Waiting)
        return;
    ThreadState& state = m_threads[thread];
    state.queue = migration.toCpu;
    const bool isInNoQueue = state.wakeup != none && isUndelivered(m_records.wakeups[state.wakeup]);
    if (isInNoQueue && time - state.since <= latestPlacement)
        return;
    m_builder.thread(thread).queueChanges.append({time, migration.fromCpu});
}

void WaitTracker::newTask(Nanos time, EventPid pid, NameId name)
{
    ThreadId thread = m_builder.threadOf(pid);
    if (thread == none)
        return;

    // A new task cannot have been switched before, so its pid has been reused.
    if (m_threads[thread].wasInSwitch) {
        discardWait(m_threads[thread]);
        thread = m_builder.addThread(pid);
        m_builder.thread(thread).reusedPidAt = time;
    }
    m_builder.suggestName(thread, name);
}

void WaitTracker::changePriority(Nanos time, const PriorityChange& change)
{
    const ThreadId id = m_builder.threadOf(change.pid);
    if (id == none)
        return;
    Thread& thread = m_builder.thread(id);
    ThreadState& state = m_threads[id];
    thread.prioritySteps.append({time, change.from, change.to});

    int own = change.from;
    if (state.isBoosted)
        own = endBoost(thread, time).ownPriority;
    state.isBoosted = m_records.profile->isMoreUrgent(change.to, own);
    if (state.isBoosted)
        m_builder.trace().addIfMissing(thread.boosts).append({{time, time}, change.to, own});
}

void WaitTracker::finish(TimeRange range)
{
    m_builder.sortThreadsByPid();
    m_runs.finish(range);
    if (!m_records.hasSwitches) {
        m_records.wakeups = {};
        m_records.showsWaits = false;
        return;
    }

    const SpanTrack unobserved = unobservedTimes(range);
    const auto hasLostRuns = [](const auto& entry) { return !entry.second.lostRuns.empty(); };
    const bool hasDoubts =
        !m_records.gaps.empty() || !unobserved.empty() || std::ranges::any_of(m_records.cpus, hasLostRuns);
    for (ThreadId id = 0; id < m_records.threads.size(); ++id) {
        Thread& thread = m_builder.thread(id);
        if (m_threads[id].ifUnconfirmed.value_or(m_threads[id].status) == Status::Blocked)
            thread.stillBlockedSince = m_threads[id].since;
        endWait(id, range.end, std::nullopt);
        thread.lastQueue = m_threads[id].queue;
        if (m_threads[id].isBoosted)
            endBoost(thread, range.end);
        if (hasDoubts)
            discardUnproved(thread, unobserved);
    }
}

/// The times at which any CPU had lost events or was suspended.
SpanTrack WaitTracker::unobservedTimes(TimeRange range) const
{
    Column<Span> spans;
    for (const auto& [id, cpu] : m_records.cpus) {
        for (const Span& gap : cpu.gaps.touching(range))
            spans.append(gap);
        for (const Span& suspend : cpu.power.suspended.untyped().touching(range))
            spans.append(suspend);
    }
    return unite(std::move(spans));
}

/// The thread may have run, unseen, in a gap or in a run that went to no one. In a suspend, nothing waits.
void WaitTracker::discardUnproved(Thread& thread, const SpanTrack& unobserved)
{
    if (!m_records.gaps.empty())
        thread.blocked.removeIf([&](const Block& block) { return m_records.gaps.cutsInto(block.range()); });

    thread.waits.removeIf([&](const Wait& wait) {
        const bool isUnobserved = !unobserved.empty() && unobserved.cutsInto(wait.range());
        const bool isUnproved = isUnobserved || m_builder.overlapsLostRun(wait);
        if (isUnproved && wait.wakeup)
            m_records.discardWakeup(*wait.wakeup);
        return isUnproved;
    });
}

} // namespace tickscope::kernel
