#include "trackers/system/runtracker.h"

#include "base/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

namespace tickscope::kernel {

namespace {

constexpr std::string_view missingSwitch = "missing-switch";

void addInterruptions(Thread& thread, std::span<const Span> interrupts, TimeRange run)
{
    for (const Span& interrupt : interrupts) {
        if (run.overlap(interrupt.range()) > 0)
            thread.interrupted->appendMerging({std::max(interrupt.start, run.begin), std::min(interrupt.end, run.end)});
    }
}

} // namespace

bool Runs::witnessOther(CpuState& state, const Event& event, Pid pid)
{
    // A stack trace or a TLB flush follows the switch, and is still logged under the old task.
    if (state.justLeft == pid)
        return false;
    state.justLeft.reset();
    const bool isNewSeries = std::exchange(state.lastWitness, pid) != pid;

    if (state.pid && !state.intrusion) {
        state.intrusion = {pid, event.time, event.line};
    } else if (state.pid) {
        state.intrusion->isOnlyPid = state.intrusion->isOnlyPid && state.intrusion->pid == pid;
    } else if (isNewSeries) {
        state.since = event.time;
        state.firstInterrupt = m_directory.cpu(event.context.cpu).interrupts->size();
    }
    return true;
}

bool Runs::switchTask(const Event& event, const Switch& change)
{
    const CpuId cpu = event.context.cpu;
    CpuState& state = m_cpus[cpu];
    if (state.pid != change.prevPid) [[unlikely]] {
        state.justLeft.reset();
        witnessOther(state, event, change.prevPid);
    }

    const ThreadId thread = state.pid ? state.thread : m_directory.threadOf(change.prevPid);
    const bool isProved = endRun(cpu, thread, event.time, {cpu, change.prevPriority, change.prevState});
    if (isProved && state.pid && m_records.isMoreUrgent(state.priority, change.prevPriority)) [[unlikely]]
        keepEntryPriority(state);

    beginRun(cpu, change.nextPid, change.nextPriority, event.time);
    state.justLeft = change.prevPid;
    m_directory.cpu(cpu).hasSwitches = true;
    m_records.hasSwitches = true;
    ++m_switches;
    return isProved;
}

bool Runs::handOver(const Event& event, const Exec& exec)
{
    const CpuId cpu = event.context.cpu;
    CpuState& state = m_cpus[cpu];
    if (exec.pid == exec.oldPid || state.pid != exec.oldPid)
        return false;
    // The thread has its new pid a little before this event, and logs under it.
    if (state.intrusion && state.intrusion->isOnlyPid && state.intrusion->pid == exec.pid)
        state.intrusion.reset();

    constexpr char exited = 'X';
    endRun(cpu, state.thread, event.time, {cpu, state.priority, exited});
    beginRun(cpu, exec.pid, state.priority, event.time);
    return true;
}

void Runs::stopCpu(CpuId cpu, Nanos time)
{
    CpuState& state = m_cpus[cpu];
    if (state.pid)
        endRun(cpu, state.thread, time, {cpu, state.priority});
    state = {.knownUntil = state.knownUntil};
}

void Runs::beginRun(CpuId cpu, Pid pid, std::int16_t priority, Nanos time)
{
    CpuState& state = m_cpus[cpu];
    state.pid = pid;
    state.thread = m_directory.threadOf(pid);
    state.priority = priority;
    state.since = time;
    state.firstInterrupt = m_directory.cpu(cpu).interrupts->size();
    state.lastWitness.reset();
    state.intrusion.reset();
    state.suspends.clear();
}

bool Runs::endRun(CpuId cpu, ThreadId thread, Nanos end, RunDetail detail)
{
    const CpuState& state = m_cpus[cpu];
    if (state.intrusion) [[unlikely]] {
        loseRun(cpu, end);
        return false;
    }

    Nanos start = state.since;
    for (const TimeRange suspend : state.suspends) {
        if (suspend.begin >= start)
            addPiece(cpu, thread, {start, suspend.begin}, {cpu, detail.priority});
        start = std::max(start, suspend.end);
    }
    addPiece(cpu, thread, {start, end}, detail);
    return true;
}

void Runs::addPiece(CpuId cpu, ThreadId thread, TimeRange range, RunDetail detail)
{
    CpuState& state = m_cpus[cpu];
    Cpu& record = m_directory.cpu(cpu);
    // The stretch before a CPU's first run is clipped to the trace's start once that is known.
    if (state.knownUntil != range.begin)
        record.unknownRuns->append({state.knownUntil.value_or(-limits::nanos), range.begin});
    state.knownUntil = range.end;
    if (thread == none)
        return;

    const Span run{range.begin, range.end, thread, detail.packed()};
    Thread& runner = m_directory.thread(thread);
    record.runs->append(run);
    runner.runs->append(run);
    const Column<Span>& interrupts = record.interrupts->spans();
    addInterruptions(runner, {interrupts.begin() + state.firstInterrupt, interrupts.end()}, range);
}

void Runs::loseRun(CpuId cpu, Nanos end)
{
    const CpuState& state = m_cpus[cpu];
    const Intrusion intrusion = state.intrusion.value_or(Intrusion{});
    m_directory.cpu(cpu).lostRuns->append({state.since, end});
    m_directory.trace().problems.note(
        missingSwitch, intrusion.line,
        fmt::format("cpu{} switched to pid {}, but pid {} is there before the next switch; that run goes to no one",
                    cpu, state.pid.value_or(0), intrusion.pid),
        intrusion.time);
}

/// For a run whose priority fell at a time that no event gives: it may have been the more urgent one throughout.
void Runs::keepEntryPriority(const CpuState& state)
{
    if (state.thread == none)
        return;
    Column<PriorityStep>& steps = m_directory.thread(state.thread).prioritySteps;
    if (steps.empty() || steps.back().time < state.since)
        steps.append({state.since, state.priority, state.priority});
}

void Runs::finish(TimeRange range)
{
    for (auto& [id, cpu] : m_records.cpus) {
        stopCpu(id, range.end);
        Column<Span>& unknown = cpu.unknownRuns->editableSpans();
        unknown.append({m_cpus[id].knownUntil.value_or(range.begin), range.end});
        unknown[0].start = std::max(unknown[0].start, range.begin);
        unknown.removeIf([](const Span& span) { return span.duration() <= 0; });
    }
    for (Thread& thread : m_records.threads)
        cutDoubleRuns(thread);
    noteManyMissingSwitches();
}

/// Kernels leave out a switch now and then. Where that is common, the recording was filtered or lost events unnoticed.
void Runs::noteManyMissingSwitches()
{
    constexpr std::uint64_t switchesToEachTolerated = 100;
    ProblemLog& problems = m_directory.trace().problems;
    if (problems.count(missingSwitch) <= std::max<std::uint64_t>(1, m_switches / switchesToEachTolerated))
        return;
    for (const auto& [id, cpu] : m_records.cpus) {
        for (const Span& lost : cpu.lostRuns->spans())
            problems.addLoss({missingSwitch, lost.range()});
    }
}

void Runs::recountInterruptions()
{
    for (Thread& thread : m_records.threads)
        recountInterruptions(thread);
}

void Runs::recountInterruptions(Thread& thread)
{
    *thread.interrupted = {};
    for (const Span& run : thread.runs->spans())
        addInterruptions(thread, m_directory.cpu(RunDetail::of(run).cpu).interrupts->touching(run.range()),
                         run.range());
}

void Runs::cutDoubleRuns(Thread& thread)
{
    if (!thread.runs->repairOrder())
        return;
    recountInterruptions(thread);
    for (const Span& run : thread.runs->spans()) {
        Cpu& cpu = m_directory.cpu(RunDetail::of(run).cpu);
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

} // namespace tickscope::kernel
