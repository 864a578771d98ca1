#pragma once

#include "trackers/system/runtracker.h"

#include <cstdint>
#include <optional>

namespace tickscope::kernel {

/// Follows each thread through running, waiting and sleeping, and so makes the waits and the wakeups.
class WaitTracker {
public:
    WaitTracker(RecordsBuilder& builder, RunTracker& runs)
        : m_builder(builder)
        , m_records(builder.records())
        , m_runs(runs)
    {
    }

    /// Takes the event as proof that its pid was on its CPU.
    void witness(const Event& event)
    {
        if (m_runs.witness(event, event.context.pid)) [[unlikely]]
            noteUnexpected(event);
    }
    /// Forgets what the CPU was running, where a gap begins or before it goes offline.
    void stopCpu(CpuId cpu, Nanos time);
    void switchTask(const Event& event, const Switch& change);
    void exec(const Event& event, const Exec& exec);
    /// The record of the wait that this begins; none if it begins none.
    WakeupId wake(const Event& event, const Wake& wake, Waker waker);
    void migrate(Nanos time, const Migration& migration);
    void newTask(Nanos time, EventPid pid, NameId name);
    void changePriority(Nanos time, const PriorityChange& change);
    void prefetch(ThreadId thread)
    {
        __builtin_prefetch(&m_threads[thread]);
        m_runs.prefetch(thread);
    }
    /// Needs Records::gaps, and the CPUs' power.
    void finish(TimeRange range);

private:
    enum class Status : std::uint8_t { Sleeping, Blocked, Waiting, Running };

    struct ThreadState {
        Nanos since = 0;
        WakeupId wakeup = none;
        CpuId cpu = 0;
        std::optional<CpuId> queue;
        Status status = Status::Sleeping;
        /// Set while nothing has confirmed a wait that an early sched_waking began: the status to fall back to.
        std::optional<Status> ifUnconfirmed;
        bool wasInSwitch = false;
        bool isBoosted = false;
    };

    void noteUnexpected(const Event& event);
    void forgetRunning(CpuId cpu);
    void switchOut(ThreadId thread, const Event& event, char state);
    void switchIn(ThreadId thread, Nanos time, CpuId cpu, std::int16_t priority);
    WakeupId beginWait(const Wakeup& wakeup);
    void deliver(ThreadId thread, Nanos time);
    void endWait(ThreadId thread, Nanos time, std::optional<CpuId> cpu);
    void discardWait(ThreadState& state);
    SpanTrack unobservedTimes(TimeRange range) const;
    void discardUnproved(Thread& thread, const SpanTrack& unobserved);

    RecordsBuilder& m_builder;
    Records& m_records;
    RunTracker& m_runs;
    StateTable<ThreadState> m_threads;
    /// Each CPU's entry is the last wake event of its running thread, if that was a sched_waking.
    StateTable<std::optional<Wakeup>> m_earlyWakeups;
};

} // namespace tickscope::kernel
