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

} // namespace

/// The event's thread is on a CPU where no switch had put it.
void Scheduler::noteUnexpected(const Event& event)
{
    const ThreadId id = m_directory.threadOf(event.context.pid);
    if (id == none || m_threads[id].status == Status::Running)
        return;
    discardWait(m_threads[id]);
    m_threads[id].status = Status::Sleeping;
    Column<Departure>& strays = m_directory.thread(id).strayDepartures;
    const bool repeatsLast = !strays.empty() && strays.back().state == 0 && strays.back().time >= m_threads[id].since;
    if (!repeatsLast)
        strays.append({event.time, 0});
}

void Scheduler::stopCpu(CpuId cpu, Nanos time)
{
    forgetRunning(cpu);
    m_earlyWakeups[cpu].reset();
    m_runs.stopCpu(cpu, time);
}

void Scheduler::switchTask(const Event& event, const Switch& change)
{
    const CpuId cpu = event.context.cpu;
    const ThreadId prev = m_directory.threadOf(change.prevPid);
    const ThreadId next = m_directory.threadOf(change.nextPid);
    // Linux gives its idle task priority 120 or 140.
    if (change.prevPid == 0 && change.prevPriority == 0 && change.nextPriority > 0) [[unlikely]]
        m_records.prioritiesRiseWithUrgency = true;
    m_records.showsWaits = m_records.showsWaits || change.prevState != unknownTaskState;

    forgetRunning(cpu);
    const bool isProved = m_runs.switchTask(event, change);
    if (prev != none) {
        if (!isProved)
            m_directory.thread(prev).strayDepartures.append({event.time, change.prevState});
        m_directory.name(prev, change.prevName);
        switchOut(prev, event, change.prevState);
    }
    m_earlyWakeups[cpu].reset();
    if (next != none) {
        m_directory.name(next, change.nextName);
        switchIn(next, event.time, cpu, change.nextPriority);
    }
}

void Scheduler::exec(const Event& event, const Exec& exec)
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

void Scheduler::forgetRunning(CpuId cpu)
{
    const ThreadId running = m_runs.threadOn(cpu);
    if (running == none)
        return;
    ThreadState& thread = m_threads[running];
    if (thread.status == Status::Running && thread.cpu == cpu)
        thread.status = Status::Sleeping;
}

void Scheduler::switchOut(ThreadId thread, const Event& event, char state)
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

void Scheduler::switchIn(ThreadId thread, Nanos time, CpuId cpu, std::int16_t priority)
{
    ThreadState& state = m_threads[thread];
    // NuttX's wake events have no priority.
    if (state.wakeup != none && m_records.wakeups[state.wakeup].priority == unknownPriority) [[unlikely]]
        m_records.wakeups[state.wakeup].priority = priority;
    state.ifUnconfirmed.reset();
    endWait(thread, time, cpu);
    state.status = Status::Running;
    state.cpu = cpu;
    state.wasInSwitch = true;
    m_directory.thread(thread).switchIns.append(time);
}

Wakeup& Scheduler::beginWait(const Wakeup& wakeup)
{
    ThreadState& state = m_threads[wakeup.thread];
    state.status = Status::Waiting;
    state.since = wakeup.time;
    state.wakeup = std::uint32_t(m_records.wakeups.size());
    m_records.wakeups.append(wakeup);
    return m_records.wakeups.back();
}

void Scheduler::endWait(ThreadId thread, Nanos time, std::uint32_t cpu)
{
    ThreadState& state = m_threads[thread];
    if (state.ifUnconfirmed)
        discardWait(state);
    if (state.status == Status::Blocked)
        m_directory.thread(thread).blocked->append({state.since, time});
    if (state.status != Status::Waiting)
        return;

    m_directory.thread(thread).waits->append({state.since, time, state.wakeup, cpu});
    if (state.wakeup != none) {
        Wakeup& wakeup = m_records.wakeups[state.wakeup];
        wakeup.end = time;
        wakeup.cpu = CpuId(cpu);
        wakeup.outcome = cpu == none ? Wakeup::Outcome::Waiting : Wakeup::Outcome::Ran;
    }
    state.wakeup = none;
}

void Scheduler::discardWait(ThreadState& state)
{
    if (state.wakeup != none)
        m_records.wakeups[state.wakeup].outcome = Wakeup::Outcome::Discarded;
    state.wakeup = none;
    state.status = std::exchange(state.ifUnconfirmed, std::nullopt).value_or(Status::Sleeping);
}

/// At the sched_wakeup that follows a sched_waking.
void Scheduler::deliver(ThreadId thread, Nanos time)
{
    ThreadState& state = m_threads[thread];
    Wakeup& begun = m_records.wakeups[state.wakeup];
    begun.deliveryNanos = std::uint32_t(std::min<Nanos>(time - begun.time, none));
    state.ifUnconfirmed.reset();
    // Until now it was in no queue, so its migrations only chose one.
    Column<QueueChange>& changes = m_directory.thread(thread).queueChanges;
    while (!changes.empty() && changes.back().time > state.since)
        changes.truncate(changes.size() - 1);
}

Wakeup* Scheduler::wake(const Event& event, const Wake& wake, Waker waker)
{
    if (wake.kind == WakeKind::WakeupNew)
        newTask(event.time, wake.pid, wake.name);
    const ThreadId thread = m_directory.threadOf(wake.pid);
    if (thread == none)
        return nullptr;
    m_directory.name(thread, wake.name);
    m_records.showsWaits = true;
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
        if (const Wakeup& begun = m_records.wakeups[state.wakeup]; begun.kind != wake.kind) {
            if (begun.kind == WakeKind::Waking && begun.deliveryNanos == none)
                deliver(thread, event.time);
            return nullptr;
        }
        discardWait(state);
    }

    endWait(thread, event.time, none);
    return &beginWait(wakeup);
}

void Scheduler::migrate(Nanos time, const Migration& migration)
{
    const ThreadId thread = m_directory.threadOf(migration.pid);
    if (thread == none || m_threads[thread].status != Status::Waiting)
        return;
    const ThreadState& state = m_threads[thread];
    const Wakeup* wakeup = state.wakeup == none ? nullptr : &m_records.wakeups[state.wakeup];
    const bool isUndelivered = wakeup && wakeup->kind == WakeKind::Waking && wakeup->deliveryNanos == none;
    if (isUndelivered && time - state.since <= latestPlacement)
        return;
    m_directory.thread(thread).queueChanges.append({time, migration.fromCpu});
}

void Scheduler::newTask(Nanos time, Pid pid, NameId name)
{
    ThreadId thread = m_directory.threadOf(pid);
    if (thread == none)
        return;
    if (m_threads[thread].wasInSwitch) {
        discardWait(m_threads[thread]);
        thread = m_directory.addThread(pid);
        m_directory.thread(thread).reusedPidAt = time;
    }
    m_directory.suggestName(thread, name);
}

void Scheduler::changePriority(Nanos time, const PriorityChange& change)
{
    const ThreadId id = m_directory.threadOf(change.pid);
    if (id == none)
        return;
    Thread& thread = m_directory.thread(id);
    ThreadState& state = m_threads[id];
    thread.prioritySteps.append({time, change.from, change.to});

    int own = change.from;
    if (state.isBoosted) {
        Span& boost = thread.boosts->editableSpans().back();
        boost.end = time;
        own = std::int32_t(boost.detail);
    }
    state.isBoosted = m_records.isMoreUrgent(change.to, own);
    if (!state.isBoosted)
        return;
    if (!thread.boosts)
        thread.boosts = &m_directory.trace().addSpans();
    thread.boosts->appendTick(time, std::uint32_t(change.to), std::uint32_t(own));
}

void Scheduler::finish(TimeRange range)
{
    std::vector<ThreadId>& byPid = m_records.threadsByPid;
    byPid.resize(m_records.threads.size());
    std::iota(byPid.begin(), byPid.end(), 0);
    std::ranges::stable_sort(byPid, {}, [&](ThreadId id) { return m_records.threads[id].pid; });

    m_runs.finish(range);
    if (!m_records.hasSwitches) {
        m_records.wakeups = {};
        m_records.showsWaits = false;
        return;
    }

    Column<Span> blind;
    for (const auto& [id, cpu] : m_records.cpus) {
        for (const SpanTrack* track : {cpu.gaps, cpu.power.suspended}) {
            for (const Span& span : track ? track->touching(range) : std::span<const Span>())
                blind.append(span);
        }
    }
    const SpanTrack unobserved = unite(std::move(blind));

    for (ThreadId id = 0; id < m_records.threads.size(); ++id) {
        Thread& thread = m_directory.thread(id);
        endWait(id, range.end, none);
        if (m_threads[id].isBoosted)
            thread.boosts->editableSpans().back().end = range.end;
        discardUnproved(thread, unobserved);
    }
}

/// The thread may have run, unseen, in a gap or in a run that went to no one. In a suspend, nothing waits.
void Scheduler::discardUnproved(Thread& thread, const SpanTrack& unobserved)
{
    if (!m_records.gaps.empty())
        thread.blocked->editableSpans().removeIf(
            [&](const Span& span) { return m_records.gaps.cutsInto(span.range()); });

    thread.waits->editableSpans().removeIf([&](const Span& wait) {
        const SpanTrack* lost = wait.detail == none ? nullptr : m_directory.cpu(CpuId(wait.detail)).lostRuns;
        const bool isUnproved = (!unobserved.empty() && unobserved.cutsInto(wait.range()))
                             || (lost && !lost->empty() && lost->cutsInto(wait.range()));
        if (isUnproved && wait.value != none)
            m_records.wakeups[wait.value].outcome = Wakeup::Outcome::Discarded;
        return isUnproved;
    });
}

} // namespace tickscope::kernel
