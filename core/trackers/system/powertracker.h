#pragma once

#include "trackers/system/recordsbuilder.h"

namespace tickscope::kernel {

/// C-states and P-states. The old power_* events are followed apart, and used only if the trace has no newer ones.
class PowerTracker {
public:
    explicit PowerTracker(RecordsBuilder& builder)
        : m_builder(builder)
    {
    }

    void changeIdle(const Event& event, const IdleChange& change);
    void changeFrequency(const Event& event, const FrequencyChange& change);
    /// Cuts off the CPU's stay where a gap begins.
    void stopCpu(CpuId cpu, Nanos time);
    void goOffline(CpuId cpu, Nanos time);
    bool isOffline(CpuId cpu) { return m_downtimes[cpu].offlineSince.has_value(); }
    /// Ends the offline time of a CPU that has logged an event again.
    void comeOnline(CpuId cpu, Nanos time);
    /// An offline CPU that has lost events came back at a time that is not known, so its offline time is dropped.
    void forgetOffline(CpuId cpu) { m_downtimes[cpu].offlineSince.reset(); }
    /// Records a suspend that has just ended, after which the CPU is active.
    void resume(CpuId cpu, TimeRange suspended);
    void finish(TimeRange range);

private:
    struct CpuState {
        /// One for each state, the active one first. Only those that the CPU has been in exist.
        std::vector<Track<Stay>> stays;
        Track<Stay> unknownState;
        CounterTrack* frequency = nullptr;
        std::optional<std::int32_t> state;
        /// When the state began, or became unknown. Unset until the first of either.
        std::optional<Nanos> since;
        bool hasIdleEvents = false;
    };

    struct CpuDowntime {
        std::optional<Nanos> offlineSince;
        Track<Stay> offline;
        Track<Stay> suspended;
    };
    /// What one set of events says: either cpu_idle and cpu_frequency, or the old power_* events.
    struct Generation {
        StateTable<CpuState> cpus;
        std::uint64_t idleEvents = 0;
        std::uint64_t frequencyEvents = 0;
    };

    void noteIgnoredLegacyEvents();
    void finishStates(CpuId cpu, CpuState& state, TimeRange range);
    void finishFrequencies(CpuId cpu, const CounterTrack& frequency, TimeRange range);
    void enterState(CpuState& cpu, std::int32_t state, Nanos time);
    void endUnknown(CpuState& cpu, Nanos time);
    void leaveOut(CpuState& cpu, TimeRange range);

    static void cutStay(CpuState& cpu, Nanos time);

    RecordsBuilder& m_builder;
    Generation m_current;
    Generation m_legacy;
    StateTable<CpuDowntime> m_downtimes;
};

} // namespace tickscope::kernel
