#pragma once

#include "base/limits.h"
#include "trackers/rtos/roster.h"
#include "trackers/system/recordsbuilder.h"

#include <optional>

namespace tickscope::rtos {

/// Follows each task through running, waiting and being blocked, and so makes the runs, waits, blocks and responses.
/// An RTOS logs no switch, but who runs, stops, becomes ready and blocks. The task `kernel::none` is idle.
class TaskTracker {
public:
    explicit TaskTracker(kernel::RecordsBuilder& builder)
        : m_builder(builder)
        , m_records(builder.records())
    {
    }

    /// Who the last run put on the CPU. Unset before the first, and after a gap.
    const std::optional<kernel::ThreadId>& taskOn(kernel::CpuId cpu) { return m_cpus[cpu].task; }

    /// Returns whether it is a switch.
    bool run(Moment at, kernel::ThreadId task);
    void stop(Moment at);

    /// A stop that says whose it is.
    void stop(Moment at, kernel::ThreadId task);
    void ready(Moment at, kernel::ThreadId task, kernel::Waker waker);
    void block(Nanos time, kernel::ThreadId task);
    void end(Nanos time, kernel::ThreadId task);

    /// What the task waits for, should it block now. Empty for something that the recording does not name.
    void setCause(kernel::ThreadId task, NameId cause) { stateOf(task).nextCause = cause; }

    void setFirstPriority(kernel::ThreadId task, std::int16_t priority) { stateOf(task).priority = priority; }
    void changePriority(Nanos time, kernel::ThreadId task, std::int16_t priority);

    /// Ends the CPU's run at its last event, after which it is unknown. Any task may have changed its state since.
    void forget(kernel::CpuId id, Nanos lastEvent);

    /// Needs Records::gaps, and the CPUs' interrupts.
    void finish(TimeRange range);

private:
    enum class Status : std::uint8_t { Unknown, OnCpu, Preempted, Woken, Blocked };

    struct TaskState {
        Status status = Status::Unknown;
        /// When its wait or its block began.
        Nanos since = 0;
        kernel::WakeupId wakeup = kernel::none;
        /// The CPU that it is on, or that it left last, and the index of that run among the CPU's.
        kernel::CpuId cpu = 0;
        std::size_t lastRun = 0;
        std::int16_t priority = kernel::unknownPriority;
        /// The state that it will leave the CPU in.
        char endState = kernel::taskstate::runnable;
        NameId cause = emptyName;
        NameId nextCause = emptyName;
        std::optional<Nanos> readySince;
        /// Whether it has ever blocked with no event that said so.
        bool blocksUnlogged = false;
        /// How many gaps there had been when it was last looked at.
        std::uint32_t gapsSeen = 0;
    };

    struct CpuState {
        std::optional<kernel::ThreadId> task;
        /// When the run began, or else since when the CPU is unknown.
        Nanos since = -limits::nanos;
        std::optional<Nanos> stoppedAt;
    };

    TaskState& stateOf(kernel::ThreadId task);
    void enter(Moment at, kernel::ThreadId task);
    void leave(Moment at);
    void addRun(kernel::CpuId cpu, Nanos end, char endState);
    void loseRun(Moment at, kernel::ThreadId stopped);
    void takePreemptionForBlock(kernel::ThreadId task);
    void endResponse(kernel::ThreadId task, Nanos time);
    void finishTask(kernel::ThreadId task, Nanos end);
    void finishCpu(kernel::Cpu& cpu, TimeRange range);
    void addInterruptions(const kernel::Cpu& cpu);
    void discardUnproved(kernel::Thread& thread);

    kernel::RecordsBuilder& m_builder;
    kernel::Records& m_records;
    kernel::StateTable<TaskState> m_tasks;
    kernel::StateTable<CpuState> m_cpus;
    /// When each CPU last began to idle.
    kernel::StateTable<std::optional<Nanos>> m_idleSince;
    std::uint32_t m_gaps = 0;
    bool m_logsBlocks = false;
};

} // namespace tickscope::rtos
