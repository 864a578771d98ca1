#include "trackers/system/waittracker.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tickscope::kernel {

namespace {

/// A sched_waking can come this long before its thread leaves the CPU, and still be meant for that sleep.
constexpr Nanos earliestWaking = 1'000'000;
/// Without sched_wakeup, a migration this soon after sched_waking is taken for the wakeup's choice of a CPU.
constexpr Nanos latestPlacement = 100'000;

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
    const ThreadId id = m_records.threadOf(event.context.pid);
    if (id == none || m_threads[id].status == Status::Running)
        return;
    discardWait(m_threads[id]);
    m_threads[id].status = Status::Sleeping;
    Column<Departure>& strays = m_records.thread(id).strayDepartures;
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
    const ThreadId prev = m_records.threadOf(change.prevPid);
    const ThreadId next = m_records.threadOf(change.nextPid);
    // Linux gives its idle task priority 120 or 140.
    if (change.prevPid == 0 && change.prevPriority == 0 && change.nextPriority > 0) [[unlikely]]
        m_kernel.prioritiesRiseWithUrgency = true;
    m_kernel.showsWaits = m_kernel.showsWaits || change.prevState != unknownTaskState;

    forgetRunning(cpu);
    const bool isProved = m_runs.switchTask(event, change);
    if (prev != none) {
        if (!isProved)
            m_records.thread(prev).strayDepartures.append({event.time, change.prevState});
        m_records.name(prev, change.prevName);
        switchOut(prev, event, change.prevState);
    }
    m_earlyWakeups[cpu].reset();
    if (next != none) {
        m_records.name(next, change.nextName);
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
    if (state == 'R') {
        current.status = Status::Waiting;
        return;
    }

    const Status asleep = state == 'D' ? Status::Blocked : Status::Sleeping;
    current.status = asleep;
    std::optional<Wakeup>& early = m_earlyWakeups[event.context.cpu];
    if (early && early->thread == thread && event.time - early->time <= earliestWaking && state != unknownTaskState) {
        early->time = early->end = event.time;
        beginWait(*early);
        current.ifUnconfirmed = asleep;
    }
}

void WaitTracker::switchIn(ThreadId thread, Nanos time, CpuId cpu, std::int16_t priority)
{
    ThreadState& state = m_threads[thread];
    // NuttX's wake events have no priority.
    if (state.wakeup != none && m_kernel.wakeups[state.wakeup].priority == unknownPriority) [[unlikely]]
        m_kernel.wakeups[state.wakeup].priority = priority;
    state.ifUnconfirmed.reset();
    endWait(thread, time, cpu);
    state.status = Status::Running;
    state.cpu = cpu;
    state.wasInSwitch = true;
    m_records.thread(thread).switchIns.append(time);
}

Wakeup& WaitTracker::beginWait(const Wakeup& wakeup)
{
    ThreadState& state = m_threads[wakeup.thread];
    state.status = Status::Waiting;
    state.since = wakeup.time;
    state.wakeup = std::uint32_t(m_kernel.wakeups.size());
    m_kernel.wakeups.append(wakeup);
    return m_kernel.wakeups.back();
}

void WaitTracker::endWait(ThreadId thread, Nanos time, std::optional<CpuId> cpu)
{
    ThreadState& state = m_threads[thread];
    if (state.ifUnconfirmed)
        discardWait(state);
    if (state.status == Status::Blocked)
        m_records.thread(thread).blocked.append({state.since, time});
    if (state.status != Status::Waiting)
        return;

    Wait wait{{state.since, time}, std::nullopt, cpu};
    if (state.wakeup != none) {
        wait.wakeup = state.wakeup;
        Wakeup& wakeup = m_kernel.wakeups[state.wakeup];
        wakeup.end = time;
        wakeup.cpu = cpu.value_or(0);
        wakeup.outcome = cpu ? Wakeup::Outcome::Ran : Wakeup::Outcome::Waiting;
    }
    m_records.thread(thread).waits.append(wait);
    state.wakeup = none;
}

void WaitTracker::discardWait(ThreadState& state)
{
    if (state.wakeup != none)
        m_kernel.wakeups[state.wakeup].outcome = Wakeup::Outcome::Discarded;
    state.wakeup = none;
    state.status = std::exchange(state.ifUnconfirmed, std::nullopt).value_or(Status::Sleeping);
}

/// At the sched_wakeup that follows a sched_waking.
void WaitTracker::deliver(ThreadId thread, Nanos time)
{
    ThreadState& state = m_threads[thread];
    Wakeup& begun = m_kernel.wakeups[state.wakeup];
    begun.deliveryNanos = std::uint32_t(std::min<Nanos>(time - begun.time, none));
    state.ifUnconfirmed.reset();
    // Until now it was in no queue, so its migrations only chose one.
    Column<QueueChange>& changes = m_records.thread(thread).queueChanges;
    while (!changes.empty() && changes.back().time > state.since)
        changes.truncate(changes.size() - 1);
}

Wakeup* WaitTracker::wake(const Event& event, const Wake& wake, Waker waker)
{
    if (wake.kind == WakeKind::WakeupNew)
        newTask(event.time, wake.pid, wake.name);
    const ThreadId thread = m_records.threadOf(wake.pid);
    if (thread == none)
        return nullptr;
    m_records.name(thread, wake.name);
    m_kernel.showsWaits = true;
    if (!wake.success)
        return nullptr;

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
        m_earlyWakeups[state.cpu] = wake.kind == WakeKind::Waking ? std::optional(wakeup) : std::nullopt;
        return nullptr;
    }
    if (state.status == Status::Waiting) {
        if (state.wakeup == none)
            return nullptr;
        if (const Wakeup& begun = m_kernel.wakeups[state.wakeup]; begun.kind != wake.kind) {
            if (begun.kind == WakeKind::Waking && begun.deliveryNanos == none)
                deliver(thread, event.time);
            return nullptr;
        }
        discardWait(state);
    }

    endWait(thread, event.time, std::nullopt);
    return &beginWait(wakeup);
}

void WaitTracker::migrate(Nanos time, const Migration& migration)
{
    const ThreadId thread = m_records.threadOf(migration.pid);
    if (thread == none || m_threads[thread].status != Status::Waiting)
        return;
    const ThreadState& state = m_threads[thread];
    const Wakeup* wakeup = state.wakeup == none ? nullptr : &m_kernel.wakeups[state.wakeup];
    const bool isUndelivered = wakeup && wakeup->kind == WakeKind::Waking && wakeup->deliveryNanos == none;
    if (isUndelivered && time - state.since <= latestPlacement)
        return;
    m_records.thread(thread).queueChanges.append({time, migration.fromCpu});
}

void WaitTracker::newTask(Nanos time, Pid pid, NameId name)
{
    ThreadId thread = m_records.threadOf(pid);
    if (thread == none)
        return;
    if (m_threads[thread].wasInSwitch) {
        discardWait(m_threads[thread]);
        thread = m_records.addThread(pid);
        m_records.thread(thread).reusedPidAt = time;
    }
    m_records.suggestName(thread, name);
}

void WaitTracker::changePriority(Nanos time, const PriorityChange& change)
{
    const ThreadId id = m_records.threadOf(change.pid);
    if (id == none)
        return;
    Thread& thread = m_records.thread(id);
    ThreadState& state = m_threads[id];
    thread.prioritySteps.append({time, change.from, change.to});

    int own = change.from;
    if (state.isBoosted)
        own = endBoost(thread, time).ownPriority;
    state.isBoosted = m_kernel.isMoreUrgent(change.to, own);
    if (state.isBoosted)
        m_records.trace().addIfMissing(thread.boosts).append({{time, time}, change.to, own});
}

void WaitTracker::finish(TimeRange range)
{
    std::vector<ThreadId>& byPid = m_kernel.threadsByPid;
    byPid.resize(m_kernel.threads.size());
    std::iota(byPid.begin(), byPid.end(), 0);
    std::ranges::stable_sort(byPid, {}, [&](ThreadId id) { return m_kernel.threads[id].pid; });

    m_runs.finish(range);
    if (!m_kernel.hasSwitches) {
        m_kernel.wakeups = {};
        m_kernel.showsWaits = false;
        return;
    }

    Column<Span> blind;
    for (const auto& [id, cpu] : m_kernel.cpus) {
        for (const SpanTrack* track : {&cpu.gaps.untyped(), &cpu.power.suspended.untyped()}) {
            for (const Span& span : track->touching(range))
                blind.append(span);
        }
    }
    const SpanTrack unobserved = unite(std::move(blind));

    for (ThreadId id = 0; id < m_kernel.threads.size(); ++id) {
        Thread& thread = m_records.thread(id);
        endWait(id, range.end, std::nullopt);
        if (m_threads[id].isBoosted)
            endBoost(thread, range.end);
        discardUnproved(thread, unobserved);
    }
}

/// The thread may have run, unseen, in a gap or in a run that went to no one. In a suspend, nothing waits.
void WaitTracker::discardUnproved(Thread& thread, const SpanTrack& unobserved)
{
    if (!m_kernel.gaps.empty())
        thread.blocked.removeIf([&](const Span& span) { return m_kernel.gaps.cutsInto(span.range()); });

    thread.waits.removeIf([&](const Wait& wait) {
        const bool isUnobserved = !unobserved.empty() && unobserved.cutsInto(wait.range());
        const Track<>* lostRuns = wait.cpu ? &m_records.cpu(*wait.cpu).lostRuns : nullptr;
        const bool isUnproved = isUnobserved || (lostRuns && !lostRuns->empty() && lostRuns->cutsInto(wait.range()));
        if (isUnproved && wait.wakeup)
            m_kernel.wakeups[*wait.wakeup].outcome = Wakeup::Outcome::Discarded;
        return isUnproved;
    });
}

} // namespace tickscope::kernel
