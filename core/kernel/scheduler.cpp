#include "kernel/scheduler.h"

#include "model/limits.h"

#include <fmt/format.h>

namespace tickscope::kernel {

namespace {

void addInterruptions(Thread& thread, std::span<const Span> interrupts, TimeRange run)
{
    for (const Span& interrupt : interrupts) {
        if (run.overlap(interrupt.range()) > 0)
            thread.interrupted->appendMerging({std::max(interrupt.start, run.begin), std::min(interrupt.end, run.end)});
    }
}

} // namespace

void Scheduler::startCpu(CpuId cpu, Nanos time)
{
    CpuState& state = m_cpus[cpu];
    state.since = time;
    state.firstInterrupt = m_directory.cpu(cpu).interrupts->size();
    state.pid.reset();
}

void Scheduler::stopCpu(CpuId cpu, Nanos time)
{
    CpuState& state = m_cpus[cpu];
    if (!state.pid)
        return;
    addRun(cpu, state.thread, time, RunDetail{cpu, state.priority}.packed());
    forgetRunning(cpu);
    state.pid.reset();
}

void Scheduler::switchTask(const Event& event, const Switch& change)
{
    const CpuId cpu = event.context.cpu;
    const ThreadId prev = m_directory.threadOf(change.prevPid);
    const ThreadId next = m_directory.threadOf(change.nextPid);
    CpuState& state = m_cpus[cpu];
    if (!state.pid || *state.pid == change.prevPid) {
        addRun(cpu, state.pid ? state.thread : prev, event.time,
               RunDetail{cpu, change.prevPriority, change.prevState}.packed());
        if (state.pid && state.priority < change.prevPriority) [[unlikely]]
            keepEntryPriority(state);
    } else {
        if (prev != none)
            m_directory.thread(prev).strayDepartures.append({event.time, change.prevState});
        m_directory.trace().problems.note(
            "missing-switch", event.line,
            fmt::format("cpu{} switched to pid {} and then away from pid {}; the time between goes to no one", cpu,
                        *state.pid, change.prevPid),
            event.time);
    }
    forgetRunning(cpu);
    if (prev != none) {
        m_directory.name(prev, change.prevName);
        switchOut(prev, event.time, change.prevState);
    }
    if (next != none) {
        m_directory.name(next, change.nextName);
        switchIn(next, event.time, cpu);
    }
    Cpu& record = m_directory.cpu(cpu);
    record.hasSwitches = true;
    m_records.hasSwitches = true;
    state.since = event.time;
    state.firstInterrupt = record.interrupts->size();
    state.pid = change.nextPid;
    state.thread = next;
    state.priority = change.nextPriority;
}

void Scheduler::addRun(CpuId cpu, ThreadId thread, Nanos end, std::uint32_t packedDetail)
{
    CpuState& state = m_cpus[cpu];
    Cpu& record = m_directory.cpu(cpu);
    // The stretch before a CPU's first run is clipped to the trace's start once that is known.
    if (state.knownUntil != state.since)
        record.unknownRuns->append({state.knownUntil.value_or(-limits::nanos), state.since});
    state.knownUntil = end;
    if (thread == none)
        return;
    const Span run{state.since, end, thread, packedDetail};
    Thread& runner = m_directory.thread(thread);
    record.runs->append(run);
    runner.runs->append(run);
    const Column<Span>& interrupts = record.interrupts->spans();
    addInterruptions(runner, {interrupts.begin() + state.firstInterrupt, interrupts.end()}, run.range());
}

/// For a run whose priority fell at a time that no event gives: it may have been the more urgent one throughout.
void Scheduler::keepEntryPriority(const CpuState& state)
{
    if (state.thread == none)
        return;
    Column<PriorityStep>& steps = m_directory.thread(state.thread).prioritySteps;
    if (steps.empty() || steps.back().time < state.since)
        steps.append({state.since, state.priority, state.priority});
}

void Scheduler::forgetRunning(CpuId cpu)
{
    const CpuState& state = m_cpus[cpu];
    if (!state.pid || state.thread == none)
        return;
    ThreadState& thread = m_threads[state.thread];
    if (thread.status == Status::Running && thread.cpu == cpu)
        thread.status = Status::Sleeping;
}

void Scheduler::switchOut(ThreadId thread, Nanos time, char state)
{
    ThreadState& current = m_threads[thread];
    discardWait(current);
    current.status = state == 'R' ? Status::Waiting : state == 'D' ? Status::Blocked : Status::Sleeping;
    current.since = time;
    current.wasInSwitch = true;
}

void Scheduler::switchIn(ThreadId thread, Nanos time, CpuId cpu)
{
    endWait(thread, time, cpu);
    ThreadState& state = m_threads[thread];
    state.status = Status::Running;
    state.cpu = cpu;
    state.wasInSwitch = true;
    m_directory.thread(thread).switchIns.append(time);
}

void Scheduler::endWait(ThreadId thread, Nanos time, std::uint32_t cpu)
{
    ThreadState& state = m_threads[thread];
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
    state.status = Status::Sleeping;
}

Wakeup* Scheduler::wake(const Event& event, const Wake& wake, Waker waker)
{
    if (wake.kind == WakeKind::WakeupNew)
        newTask(wake.pid, wake.name);
    const ThreadId thread = m_directory.threadOf(wake.pid);
    if (thread == none)
        return nullptr;
    m_directory.name(thread, wake.name);
    ThreadState& state = m_threads[thread];
    if (!wake.success || state.status == Status::Running)
        return nullptr;
    if (state.status == Status::Waiting) {
        if (state.wakeup == none)
            return nullptr;
        if (Wakeup& begun = m_records.wakeups[state.wakeup]; begun.kind != wake.kind) {
            if (begun.kind == WakeKind::Waking && begun.deliveryNanos == none)
                begun.deliveryNanos = std::uint32_t(std::min<Nanos>(event.time - begun.time, none));
            return nullptr;
        }
        discardWait(state);
    }
    endWait(thread, event.time, none);
    state.status = Status::Waiting;
    state.since = event.time;
    state.wakeup = std::uint32_t(m_records.wakeups.size());
    m_records.wakeups.append({.time = event.time,
                              .end = event.time,
                              .thread = thread,
                              .wakerId = waker.id,
                              .wakerCpu = event.context.cpu,
                              .priority = wake.priority,
                              .wakerType = waker.type,
                              .kind = wake.kind});
    return &m_records.wakeups.back();
}

void Scheduler::newTask(Pid pid, NameId name)
{
    ThreadId thread = m_directory.threadOf(pid);
    if (thread == none)
        return;
    if (m_threads[thread].wasInSwitch) {
        discardWait(m_threads[thread]);
        thread = m_directory.addThread(pid);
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
    state.isBoosted = change.to < own;
    if (!state.isBoosted)
        return;
    if (!thread.boosts)
        thread.boosts = &m_directory.trace().addSpans();
    thread.boosts->appendTick(time, std::uint32_t(change.to), std::uint32_t(own));
}

void Scheduler::finish(TimeRange range)
{
    for (auto& [id, cpu] : m_records.cpus) {
        stopCpu(id, range.end);
        Column<Span>& unknown = cpu.unknownRuns->editableSpans();
        unknown.append({m_cpus[id].knownUntil.value_or(range.begin), range.end});
        unknown[0].start = std::max(unknown[0].start, range.begin);
        unknown.removeIf([](const Span& span) { return span.duration() <= 0; });
    }
    if (!m_records.hasSwitches) {
        m_records.wakeups = {};
        return;
    }
    for (ThreadId id = 0; id < m_records.threads.size(); ++id) {
        Thread& thread = m_directory.thread(id);
        endWait(id, range.end, none);
        if (m_threads[id].isBoosted)
            thread.boosts->editableSpans().back().end = range.end;
        cutDoubleRuns(thread);
        if (!m_records.gaps.empty())
            discardAcrossGaps(thread);
    }
}

void Scheduler::cutDoubleRuns(Thread& thread)
{
    if (!thread.runs->repairOrder())
        return;
    *thread.interrupted = {};
    for (const Span& run : thread.runs->spans()) {
        Cpu& cpu = m_directory.cpu(RunDetail::of(run).cpu);
        addInterruptions(thread, cpu.interrupts->touching(run.range()), run.range());

        // Of the CPU's runs that begin at one time, only the last can have any length to cut.
        Column<Span>& runs = cpu.runs->editableSpans();
        Span& same = runs[runs.partitionPoint([&](const Span& span) { return span.start <= run.start; }) - 1];
        if (same.value != run.value || same.detail != run.detail || same.end <= run.end
            || (run.duration() == 0 && thread.runs->beginningIn(run.range()).back().detail == run.detail))
            continue;
        cpu.unknownRuns->append({run.end, same.end});
        same.end = run.end;
        m_directory.trace().problems.note(
            "double-run", 0,
            fmt::format("pid {} seems to run on two CPUs at once; the earlier run was cut", thread.pid), run.end);
    }
}

void Scheduler::discardAcrossGaps(Thread& thread)
{
    thread.blocked->editableSpans().removeIf([&](const Span& span) { return m_records.gaps.cutsInto(span.range()); });
    thread.waits->editableSpans().removeIf([&](const Span& wait) {
        if (!m_records.gaps.cutsInto(wait.range()))
            return false;
        if (wait.value != none)
            m_records.wakeups[wait.value].outcome = Wakeup::Outcome::Discarded;
        return true;
    });
}

} // namespace tickscope::kernel
