#pragma once

#include "kernel/directory.h"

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
    void finish(TimeRange range);
    /// Once the trace's tracks are finished.
    void sumIdleByFrequency();

private:
    struct CpuState {
        CpuPower record;
        /// By state + 1, as a shortcut past the record's map.
        std::vector<SpanTrack*> stateTracks;
        std::optional<std::int32_t> state;
        std::optional<Nanos> since;
    };
    struct Generation {
        StateTable<CpuState> cpus;
        std::uint64_t idleEvents = 0;
        std::uint64_t frequencyEvents = 0;
    };

    void finishStates(CpuId cpu, CpuState& state, TimeRange range);
    void finishFrequencies(CpuId cpu, CounterTrack& frequency, TimeRange range);
    static void cutStay(CpuState& cpu, Nanos time);

    Directory& m_directory;
    Generation m_current;
    Generation m_legacy;
};

} // namespace tickscope::kernel
