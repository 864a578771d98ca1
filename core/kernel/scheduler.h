#pragma once

#include "kernel/directory.h"

#include <cstdint>

namespace tickscope::kernel {

/// Turns switches and wake events into runs, waits and wakeups.
class Scheduler {
public:
    explicit Scheduler(Directory& directory)
        : m_directory(directory)
        , m_records(directory.records())
    {
    }

    /// At a CPU's first event, and at its first after a gap.
    void startCpu(CpuId cpu, Nanos time);
    /// Where a gap begins. The CPU's interrupts must have been flushed, as for switchTask() and finish().
    void stopCpu(CpuId cpu, Nanos time);
    void switchTask(const Event& event, const Switch& change);
    /// The record of the wait that this begins, if it begins one. Valid until the next call.
    Wakeup* wake(const Event& event, const Wake& wake, Waker waker);
    void newTask(Pid pid, NameId name);
    void changePriority(Nanos time, const PriorityChange& change);
    /// Needs Records::gaps.
    void finish(TimeRange range);

private:
    enum class Status : std::uint8_t { Sleeping, Blocked, Waiting, Running };

    struct ThreadState {
        Nanos since = 0;
        std::uint32_t wakeup = none;
        CpuId cpu = 0;
        Status status = Status::Sleeping;
        bool wasInSwitch = false;
        bool isBoosted = false;
    };

    struct CpuState {
        /// When the current run began, or the CPU started afresh.
        Nanos since = 0;
        std::size_t firstInterrupt = 0;
        /// Unset until the first switch.
        std::optional<Pid> pid;
        ThreadId thread = none;
        std::int16_t priority = 0;
        /// The end of the last run, idle included, that the trace proves.
        std::optional<Nanos> knownUntil;
    };

    void addRun(CpuId cpu, ThreadId thread, Nanos end, std::uint32_t packedDetail);
    void keepEntryPriority(const CpuState& state);
    void forgetRunning(CpuId cpu);
    void switchOut(ThreadId thread, Nanos time, char state);
    void switchIn(ThreadId thread, Nanos time, CpuId cpu);
    void endWait(ThreadId thread, Nanos time, std::uint32_t cpu);
    void discardWait(ThreadState& state);
    void cutDoubleRuns(Thread& thread);
    void discardAcrossGaps(Thread& thread);

    Directory& m_directory;
    Records& m_records;
    StateTable<ThreadState> m_threads;
    StateTable<CpuState> m_cpus;
};

} // namespace tickscope::kernel
