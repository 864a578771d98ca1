#include "trackers/system/runtracker.h"

#include "base/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tickscope::kernel {

namespace {

using problem::missingSwitch;

constexpr ProblemKind doubleRun{"double-run"};

} // namespace

bool RunTracker::witnessOther(CpuState& state, const Event& event, EventPid pid)
{
    // A stack trace or a TLB flush follows the switch, and is still logged under the old task.
    if (state.justLeft == pid)
        return false;
    state.justLeft.reset();
    const bool isNewSeries = state.lastWitness != pid;
    state.lastWitness = pid;

    if (state.pid && !state.intrusion) {
        state.intrusion = {pid, event.time, event.line};
    } else if (state.pid) {
        state.intrusion->isOnlyPid = state.intrusion->isOnlyPid && state.intrusion->pid == pid;
    } else if (isNewSeries && !std::exchange(state.beganAnonymously, false)) {
        // No switch has said who runs here, so the run can be proved only from this event on.
        state.since = event.time;
        state.interruptsBefore = m_builder.cpu(event.context.cpu).interrupts.size();
    }
    return true;
}

void RunTracker::noteAnonymous(const Event& event)
{
    CpuState& state = m_cpus[event.context.cpu];
    if (state.pid || state.lastWitness || state.beganAnonymously)
        return;
    state.beganAnonymously = true;
    state.since = event.time;
    state.interruptsBefore = m_builder.cpu(event.context.cpu).interrupts.size();
}

bool RunTracker::switchTask(const Event& event, const Switch& change)
{
    const CpuId cpu = event.context.cpu;
    CpuState& state = m_cpus[cpu];
    if (state.pid != change.prevPid) [[unlikely]] {
        state.justLeft.reset();
        witnessOther(state, event, change.prevPid);
    }

    const ThreadId thread = state.pid ? state.thread : m_builder.threadOf(change.prevPid);
    const bool isProved = endRun({{.end = event.time}, thread, cpu, change.prevPriority, change.prevState});
    if (isProved && state.pid && m_records.profile->isMoreUrgent(state.priority, change.prevPriority)) [[unlikely]]
        keepEntryPriority(state);

    beginRun(cpu, change.nextPid, change.nextPriority, event.time);
    state.justLeft = change.prevPid;
    m_builder.cpu(cpu).switches.append(event.time);
    m_records.hasSwitches = true;
    ++m_switches;
    return isProved;
}

bool RunTracker::handOver(const Event& event, const Exec& exec)
{
    const CpuId cpu = event.context.cpu;
    CpuState& state = m_cpus[cpu];
    if (exec.pid == exec.oldPid || state.pid != exec.oldPid)
        return false;
    // The thread has its new pid a little before this event, and logs under it.
    const bool onlyNewPidIntruded = state.intrusion && state.intrusion->isOnlyPid && state.intrusion->pid == exec.pid;
    if (onlyNewPidIntruded)
        state.intrusion.reset();

    endRun({{.end = event.time}, state.thread, cpu, state.priority, taskstate::exited});
    beginRun(cpu, exec.pid, state.priority, event.time);
    return true;
}

void RunTracker::stopCpu(CpuId cpu, Nanos time)
{
    CpuState& state = m_cpus[cpu];
    if (state.pid)
        endRun({{.end = time}, state.thread, cpu, state.priority, stillRunning});
    state = {.knownUntil = state.knownUntil};
}

void RunTracker::beginRun(CpuId cpu, EventPid pid, std::int16_t priority, Nanos time)
{
    CpuState& state = m_cpus[cpu];
    state.pid = pid;
    state.thread = m_builder.threadOf(pid);
    state.priority = priority;
    state.since = time;
    state.interruptsBefore = m_builder.cpu(cpu).interrupts.size();
    state.lastWitness.reset();
    state.intrusion.reset();
    state.suspends.clear();
}

bool RunTracker::endRun(Run run)
{
    const CpuState& state = m_cpus[run.cpu];
    if (state.intrusion) [[unlikely]] {
        loseRun(run.cpu, run.end);
        return false;
    }

    run.start = state.since;
    for (const TimeRange suspend : state.suspends) {
        if (suspend.begin >= run.start)
            addPiece({{run.start, suspend.begin}, run.thread, run.cpu, run.priority, stillRunning});
        run.start = std::max(run.start, suspend.end);
    }
    addPiece(run);
    return true;
}

void RunTracker::addPiece(const Run& run)
{
    CpuState& state = m_cpus[run.cpu];
    Cpu& cpu = m_builder.cpu(run.cpu);
    // The time before a CPU's first run is clipped to the trace's start once that is known.
    if (state.knownUntil != run.start)
        cpu.unknownRuns.append({state.knownUntil.value_or(-limits::nanos), run.start});
    state.knownUntil = run.end;
    if (run.thread == none)
        return;

    Thread& thread = m_builder.thread(run.thread);
    if (std::exchange(m_lastRuns[run.thread].end, run.end) > run.start) [[unlikely]]
        m_doubleRunners.insert(run.thread);
    cpu.runs.append(run);
    thread.runs.append(run);
    addInterruptions(thread, cpu.interrupts.all().after(state.interruptsBefore), run.range());
}

inline void RunTracker::addInterruptions(Thread& thread, const SpanRange<ActivitySpan>& interrupts, TimeRange run)
{
    for (const ActivitySpan& interrupt : interrupts) {
        const Span shared{std::max(interrupt.start, run.begin), std::min(interrupt.end, run.end)};
        if (shared.duration() > 0)
            m_builder.trace().addIfMissing(thread.interrupted).appendMerging(shared);
    }
}

/// Another thread has logged within the CPU's run, so a switch is missing and the time goes to no one.
void RunTracker::loseRun(CpuId cpu, Nanos end)
{
    const CpuState& state = m_cpus[cpu];
    const Intrusion intrusion = state.intrusion.value_or(Intrusion{});
    m_builder.cpu(cpu).lostRuns.append({state.since, end});
    const std::string message =
        fmt::format("cpu{} switched to pid {}, but pid {} is there before the next switch; that run goes to no one",
                    cpu, state.pid.value_or(0), intrusion.pid);
    m_builder.trace().problems().note(missingSwitch, intrusion.line, message, intrusion.time);
}

/// For a run whose priority fell at a time that no event gives: it may have been the more urgent one throughout.
void RunTracker::keepEntryPriority(const CpuState& state)
{
    if (state.thread == none)
        return;
    Column<PriorityStep>& steps = m_builder.thread(state.thread).prioritySteps;
    if (steps.empty() || steps.back().time < state.since)
        steps.append({state.since, state.priority, state.priority});
}

void RunTracker::finish(TimeRange range)
{
    for (auto& [id, cpu] : m_records.cpus) {
        stopCpu(id, range.end);
        finishUnknownRuns(cpu, m_cpus[id].knownUntil.value_or(range.begin), range);
    }
    for (const ThreadId thread : m_doubleRunners)
        cutDoubleRuns(m_builder.thread(thread));
    noteManyMissingSwitches();
}

/// Kernels leave out a switch now and then. Where that is common, the recording was filtered or lost events unnoticed.
void RunTracker::noteManyMissingSwitches()
{
    constexpr std::uint64_t switchesToEachTolerated = 100;
    ProblemLog& problems = m_builder.trace().problems();
    const std::uint64_t tolerated = std::max<std::uint64_t>(1, m_switches / switchesToEachTolerated);
    if (problems.count(missingSwitch) <= tolerated)
        return;
    for (const auto& [id, cpu] : m_records.cpus) {
        for (const Span& lost : cpu.lostRuns.all())
            problems.addLoss({missingSwitch, lost.range()});
    }
}

void RunTracker::recountInterruptions()
{
    for (Thread& thread : m_records.threads)
        recountInterruptions(thread);
}

void RunTracker::recountInterruptions(Thread& thread)
{
    if (thread.interrupted.exists())
        thread.interrupted.removeFrom(thread.interrupted.all().begin());
    for (const Run& run : thread.runs.all())
        addInterruptions(thread, m_builder.cpu(run.cpu).interrupts.touching(run.range()), run.range());
}

/// A thread cannot be on two CPUs at once, so of two runs that overlap, the earlier ends where the later begins.
void RunTracker::cutDoubleRuns(Thread& thread)
{
    thread.runs.repairOrder();
    recountInterruptions(thread);

    const auto differOnlyInTime = [](const Run& a, const Run& b) {
        return a.thread == b.thread && a.cpu == b.cpu && a.priority == b.priority && a.endState == b.endState;
    };
    for (const Run& run : thread.runs.all()) {
        // Of the CPU's runs that begin at one time, only the last can have any length to cut.
        Cpu& cpu = m_builder.cpu(run.cpu);
        const auto place = cpu.runs.seek(run.start + 1).previous();
        Run onCpu = *place;
        const bool wasCut = differOnlyInTime(onCpu, run) && onCpu.end > run.end;
        if (!wasCut)
            continue;
        // An empty run can have a like one that begins at the same time, and the CPU's run is then that one's.
        if (run.duration() == 0 && differOnlyInTime(thread.runs.beginningIn(run.range()).back(), run))
            continue;

        cpu.unknownRuns.append({run.end, onCpu.end});
        onCpu.end = run.end;
        cpu.runs.replace(place, onCpu);
        const std::string message =
            fmt::format("pid {} seems to run on two CPUs at once; the earlier run was cut", thread.pid);
        m_builder.trace().problems().note(doubleRun, 0, message, run.end);
    }
}

} // namespace tickscope::kernel
