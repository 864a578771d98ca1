#pragma once

#include "trackers/system/recordsbuilder.h"

namespace tickscope::kernel {

/// C-states and P-states. The old power_* events are followed apart, and used only if the trace has no newer ones.
class Power {
public:
    explicit Power(Directory& directory)
        : m_directory(directory)
    {
    }

    void changeIdle(const Event& event, const IdleChange& change);
    void changeFrequency(const Event& event, const FrequencyChange& change);
    /// Where a gap begins.
    void stopCpu(CpuId cpu, Nanos time);
    void goOffline(CpuId cpu, Nanos time);
    bool isOffline(CpuId cpu) { return m_downtimes[cpu].offlineSince.has_value(); }
    /// At an offline CPU's next event.
    void comeOnline(CpuId cpu, Nanos time);
    /// For an offline CPU that has lost events, and so came back at a time that is not known.
    void forgetOffline(CpuId cpu) { m_downtimes[cpu].offlineSince.reset(); }
    /// At the end of a suspend, after which the CPU is active.
    void resume(CpuId cpu, TimeRange suspended);
    void finish(TimeRange range);
    /// Once the trace's tracks are finished.
    void sumIdleByFrequency();

private:
    struct CpuState {
        CpuPower record;
        /// By state + 1, as a shortcut past the record's map.
        std::vector<SpanTrack*> stateTracks;
        std::optional<std::int32_t> state;
        /// When the state began, or became unknown. Unset until the first of either.
        std::optional<Nanos> since;
        bool hasIdleEvents = false;
    };

    struct CpuDowntime {
        std::optional<Nanos> offlineSince;
        SpanTrack* offline = nullptr;
        SpanTrack* suspended = nullptr;
    };
    struct Generation {
        StateTable<CpuState> cpus;
        std::uint64_t idleEvents = 0;
        std::uint64_t frequencyEvents = 0;
    };

    void finishStates(CpuId cpu, CpuState& state, TimeRange range);
    void finishFrequencies(CpuId cpu, CounterTrack& frequency, TimeRange range);
    void enterState(CpuState& cpu, std::int32_t state, Nanos time);
    void endUnknown(CpuState& cpu, Nanos time);
    void leaveOut(CpuState& cpu, TimeRange range);
    void addDowntime(SpanTrack*& track, TimeRange range);
    static void cutStay(CpuState& cpu, Nanos time);

    Directory& m_directory;
    Generation m_current;
    Generation m_legacy;
    StateTable<CpuDowntime> m_downtimes;
};

} // namespace tickscope::kernel
