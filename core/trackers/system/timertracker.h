#pragma once

#include "trackers/system/activitytracker.h"

namespace tickscope::kernel {

/// Timer expiries, and how late those were that ended a sleep. Pointers often all print alike, so a sleep's
/// timer is paired with its expiry through the thread that the expiry wakes.
class TimerTracker {
public:
    TimerTracker(RecordsBuilder& builder, ActivityTracker& activities)
        : m_builder(builder)
        , m_activities(activities)
    {
    }

    void arm(const Event& event, const SleepTimer& timer);
    void expire(const Event& event, const TimerEdge& timer);
    struct Lateness {
        Nanos time = 0;
        /// When, on the trace's clock, it was that late.
        Nanos foundAt = 0;
    };

    /// For a wake event: how late the thread's timer is, if that is what is expiring on the CPU.
    std::optional<Lateness> takeLateness(CpuId cpu, ThreadId thread);
    /// After a gap, a thread may have armed another timer.
    void forgetAll() { ++m_generation; }

private:
    struct Armed {
        SleepTimer timer{};
        std::uint64_t generation = 0;
    };
    struct Expiring {
        TimerEdge edge{};
        std::uint64_t generation = 0;
        Nanos foundAt = 0;
    };

    /// An interrupt's timer can expire on top of a softirq's.
    struct CpuState {
        Expiring current;
        Expiring beneath;
        /// The clock is read once for all the timers of an interrupt, so the first to log a reading dates it.
        std::optional<Nanos> lastNow;
        Nanos lastNowLoggedAt = 0;
    };

    void beginHighResolution(CpuState& cpu, Nanos time, const TimerEdge& timer) const;

    RecordsBuilder& m_builder;
    ActivityTracker& m_activities;
    StateTable<Armed> m_threads;
    StateTable<CpuState> m_cpus;
    std::uint64_t m_generation = 1;
};

} // namespace tickscope::kernel
