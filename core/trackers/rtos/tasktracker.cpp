#include "trackers/rtos/tasktracker.h"

#include <fmt/format.h>

#include <algorithm>

namespace tickscope::rtos {

using namespace kernel;

namespace {

constexpr char preempted = taskstate::runnable;
constexpr char blocked = taskstate::blocked;
constexpr char ended = taskstate::exited;

/// With no ready, nothing tells a task that is preempted from one that blocks.
void forgetPreemptions(Track<Run>& runs)
{
    for (auto place = runs.all().begin(); !place.atEnd(); ++place) {
        Run run = *place;
        if (run.endState != preempted)
            continue;
        run.endState = unknownTaskState;
        runs.replace(place, run);
    }
}

} // namespace

/// A gap makes every task's state unknown. That is applied here, so that a gap costs the same however many there are.
TaskTracker::TaskState& TaskTracker::stateOf(ThreadId task)
{
    TaskState& state = m_tasks[task];
    if (state.gapsSeen != m_gaps) [[unlikely]] {
        state.gapsSeen = m_gaps;
        state.readySince.reset();
        state.nextCause = emptyName;
        if (state.status != Status::OnCpu)
            state.status = Status::Unknown;
    }
    return state;
}

bool TaskTracker::run(Moment at, ThreadId task)
{
    if (CpuState& cpu = m_cpus[at.cpu]; cpu.task == task) {
        cpu.stoppedAt.reset();
        return false;
    }

    // It has moved here from another CPU, which has not yet said who runs there now.
    if (task != none && stateOf(task).status == Status::OnCpu) [[unlikely]]
        leave({at.time, stateOf(task).cpu});
    leave(at);
    enter(at, task);
    return true;
}

/// Leaves the CPU unknown from then on.
void TaskTracker::leave(Moment at)
{
    CpuState& cpu = m_cpus[at.cpu];
    Cpu& record = m_builder.cpu(at.cpu);
    if (!cpu.task) {
        record.unknownRuns.append({cpu.since, at.time});
    } else if (*cpu.task != none) {
        TaskState& state = stateOf(*cpu.task);
        const Nanos end = cpu.stoppedAt.value_or(at.time);
        addRun(at.cpu, end, state.endState);
        if (end < at.time)
            m_builder.trace().addIfMissing(record.switching).append({end, at.time});

        state.since = end;
        if (state.endState == preempted) {
            state.status = Status::Preempted;
            state.cause = state.nextCause;
        } else {
            state.status = state.endState == blocked ? Status::Blocked : Status::Unknown;
        }
    }
    cpu = {.since = at.time};
}

void TaskTracker::addRun(CpuId cpu, Nanos end, char endState)
{
    const ThreadId task = m_cpus[cpu].task.value_or(none);
    TaskState& state = stateOf(task);
    const Run run{{m_cpus[cpu].since, end}, task, cpu, state.priority, endState};
    Track<Run>& onCpu = m_builder.cpu(cpu).runs;
    state.lastRun = onCpu.size();
    onCpu.append(run);
    m_builder.thread(task).runs.append(run);
}

void TaskTracker::enter(Moment at, ThreadId task)
{
    m_cpus[at.cpu] = {.task = task, .since = at.time};
    m_builder.cpu(at.cpu).switches.append(at.time);
    m_records.hasSwitches = true;
    if (task == none) {
        m_idleSince[at.cpu] = at.time;
        return;
    }

    TaskState& state = stateOf(task);
    Thread& thread = m_builder.thread(task);
    if (state.status == Status::Woken) {
        m_records.wakeups.change(state.wakeup, [&](Wakeup& wakeup) {
            wakeup.end = at.time;
            wakeup.cpu = at.cpu;
            wakeup.outcome = Wakeup::Outcome::Ran;
        });
        thread.waits.append({{state.since, at.time}, state.wakeup, at.cpu});
    } else if (state.status == Status::Preempted) {
        thread.waits.append({{state.since, at.time}, std::nullopt, at.cpu});
    }
    thread.switchIns.append(at.time);
    state.status = Status::OnCpu;
    state.cpu = at.cpu;
    state.endState = preempted;
}

void TaskTracker::stop(Moment at)
{
    CpuState& cpu = m_cpus[at.cpu];
    if (!cpu.stoppedAt)
        cpu.stoppedAt = at.time;
}

void TaskTracker::stop(Moment at, ThreadId task)
{
    const auto running = m_cpus[at.cpu].task;
    if (running && *running != task) [[unlikely]]
        loseRun(at, task);
    else
        stop(at);
}

void TaskTracker::loseRun(Moment at, ThreadId stopped)
{
    CpuState& cpu = m_cpus[at.cpu];
    const ThreadId running = cpu.task.value_or(none);
    const auto titleOf = [&](ThreadId task) {
        return task == none ? "idle" : m_builder.thread(task).title(m_builder.trace().names());
    };
    const std::string message = fmt::format("cpu{} began to run {}, but it is {} that stops; that run goes to no one",
                                            at.cpu, titleOf(running), titleOf(stopped));
    m_builder.trace().problems().noteLoss({problem::missingSwitch, TimeRange{cpu.since, at.time}}, message, at.time);
    m_builder.cpu(at.cpu).lostRuns.append({cpu.since, at.time});

    for (const ThreadId task : {running, stopped}) {
        if (task == none)
            continue;
        TaskState& state = stateOf(task);
        const bool isOnOtherCpu = state.status == Status::OnCpu && state.cpu != at.cpu;
        if (!isOnOtherCpu)
            state.status = Status::Unknown;
        state.readySince.reset();
        m_builder.thread(task).strayDepartures.append({at.time, unknownTaskState});
    }
    cpu = {.since = cpu.since};
}

void TaskTracker::ready(Moment at, ThreadId task, Waker waker)
{
    m_records.showsWaits = true;
    if (task == none)
        return;

    TaskState& state = stateOf(task);
    if (state.status == Status::Woken)
        return;
    if (state.status == Status::OnCpu) {
        // What it was about to wait for has come before it left.
        if (std::exchange(state.endState, preempted) != preempted)
            state.readySince = at.time;
        return;
    }

    if (state.status == Status::Preempted)
        takePreemptionForBlock(task);
    if (state.status == Status::Blocked) {
        m_builder.trace().addIfMissing(m_builder.thread(task).blocked).append({{state.since, at.time}, state.cause});
        m_records.namesBlocks = m_records.namesBlocks || state.cause != emptyName;
    }

    state.status = Status::Woken;
    state.since = at.time;
    state.readySince = at.time;
    state.wakeup = WakeupId(m_records.wakeups.size());
    // A wait counts only if a run ends it.
    m_records.wakeups.append({.time = at.time,
                              .end = at.time,
                              .thread = task,
                              .wakerId = waker.id,
                              .wakerCpu = at.cpu,
                              .priority = state.priority,
                              .wakerType = waker.type,
                              .kind = WakeKind::Wakeup,
                              .outcome = Wakeup::Outcome::Discarded});
}

/// Many systems log no block. A task that becomes ready was not ready, so it had blocked as it left.
void TaskTracker::takePreemptionForBlock(ThreadId task)
{
    TaskState& state = stateOf(task);
    state.status = Status::Blocked;
    state.blocksUnlogged = true;
    endResponse(task, state.since);

    Track<Run>& own = m_builder.thread(task).runs;
    Run run = own.all().back();
    run.endState = blocked;
    own.replaceLast(run);
    Track<Run>& onCpu = m_builder.cpu(state.cpu).runs;
    onCpu.replace(onCpu.all().begin().next(state.lastRun), run);
}

void TaskTracker::block(Nanos time, ThreadId task)
{
    m_logsBlocks = true;
    if (task == none)
        return;

    TaskState& state = stateOf(task);
    if (state.status == Status::OnCpu && state.endState == preempted) {
        state.endState = blocked;
        state.cause = state.nextCause;
        endResponse(task, time);
    } else if (state.status != Status::OnCpu && state.status != Status::Blocked) {
        // Another task has suspended it, so it never finished what it was ready for.
        state.status = Status::Blocked;
        state.since = time;
        state.cause = emptyName;
        state.readySince.reset();
    }
}

void TaskTracker::end(Nanos time, ThreadId task)
{
    if (task == none)
        return;

    TaskState& state = stateOf(task);
    if (state.status == Status::OnCpu) {
        state.endState = ended;
        endResponse(task, time);
    } else {
        state.status = Status::Unknown;
        state.readySince.reset();
    }
}

void TaskTracker::endResponse(ThreadId task, Nanos time)
{
    // A task can become ready again between its stop and the next run, and then has no run to respond in.
    if (const auto start = std::exchange(stateOf(task).readySince, std::nullopt); start && *start <= time)
        m_builder.trace().addIfMissing(m_builder.thread(task).responses).append({*start, time});
}

void TaskTracker::changePriority(Nanos time, ThreadId task, std::int16_t priority)
{
    const std::int16_t before = std::exchange(stateOf(task).priority, priority);
    if (before != priority)
        m_builder.thread(task).prioritySteps.append({time, before, priority});
}

void TaskTracker::forget(CpuId id, Nanos lastEvent)
{
    ++m_gaps;
    CpuState& cpu = m_cpus[id];
    if (!cpu.task)
        return;

    const Nanos end = cpu.stoppedAt.value_or(lastEvent);
    if (*cpu.task != none) {
        TaskState& state = stateOf(*cpu.task);
        addRun(id, end, stillRunning);
        state.status = Status::Unknown;
    }
    cpu = {.since = end};
}

void TaskTracker::finish(TimeRange range)
{
    for (auto& [id, cpu] : m_records.cpus)
        finishCpu(cpu, range);
    for (ThreadId task = 0; task < m_records.threads.size(); ++task)
        finishTask(task, range.end);
}

void TaskTracker::finishCpu(Cpu& cpu, TimeRange range)
{
    const CpuState& state = m_cpus[cpu.id];
    const Nanos end = state.stoppedAt.value_or(range.end);
    if (state.task && *state.task != none)
        addRun(cpu.id, end, stillRunning);

    finishUnknownRuns(cpu, state.task ? end : state.since, range);
    if (!m_records.showsWaits)
        forgetPreemptions(cpu.runs);
    addInterruptions(cpu);
}

/// A switch leaves an interrupt open, so one may lie over several runs.
void TaskTracker::addInterruptions(const Cpu& cpu)
{
    auto interrupts = cpu.interrupts.all();
    for (const Run& run : cpu.runs.all()) {
        while (!interrupts.empty() && interrupts.front().end <= run.start)
            interrupts = interrupts.after(1);
        for (auto next = interrupts.begin(); !next.atEnd() && (*next).start < run.end; ++next) {
            const Span shared{std::max((*next).start, run.start), std::min((*next).end, run.end)};
            if (shared.duration() > 0)
                m_builder.trace().addIfMissing(m_builder.thread(run.thread).interrupted).append(shared);
        }
    }
}

void TaskTracker::finishTask(ThreadId task, Nanos end)
{
    Thread& thread = m_builder.thread(task);
    const TaskState& state = stateOf(task);
    // Each CPU has added its interruptions in turn, so they are out of order.
    if (m_records.cpus.size() > 1 && thread.interrupted.exists())
        thread.interrupted.repairOrder();

    if (!m_records.showsWaits) {
        forgetPreemptions(thread.runs);
        thread.waits.removeFrom(thread.waits.all().begin());
        return;
    }

    if (state.status == Status::Blocked) {
        m_builder.trace().addIfMissing(thread.blocked).append({{state.since, end}, state.cause});
        thread.stillBlockedSince = state.since;
    }
    // Where blocks are not all logged, a task that has left may well have finished. If its CPU has idled since, it has.
    const std::optional<Nanos> lastIdle = m_idleSince[state.cpu];
    const bool hasIdledSince = lastIdle && *lastIdle >= state.since;
    const bool mayHaveFinished = !m_logsBlocks || state.blocksUnlogged || hasIdledSince;
    if (state.status != Status::Preempted || !mayHaveFinished)
        thread.stillRespondingSince = state.readySince;
    discardUnproved(thread);
}

/// In a gap of any CPU, or in a run that went to no one, the task may have run unseen.
void TaskTracker::discardUnproved(Thread& thread)
{
    const auto isInGap = [&](const auto& span) { return m_records.gaps.cutsInto(span.range()); };
    if (!m_records.gaps.empty()) {
        thread.blocked.removeIf(isInGap);
        thread.responses.removeIf(isInGap);
    }
    thread.waits.removeIf([&](const Wait& wait) {
        const bool isUnobserved = !m_records.gaps.empty() && isInGap(wait);
        const bool isUnproved = isUnobserved || m_builder.overlapsLostRun(wait);
        if (isUnproved && wait.wakeup)
            m_records.discardWakeup(*wait.wakeup);
        return isUnproved;
    });
}

} // namespace tickscope::rtos
