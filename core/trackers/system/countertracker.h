#pragma once

#include "trackers/system/event.h"
#include "trackers/system/rows.h"

#include <map>
#include <vector>

namespace tickscope::kernel {

/// Gives each series of samples a counter track.
class CounterTracker {
public:
    explicit CounterTracker(TraceBuilder& trace)
        : m_trace(trace)
    {
    }

    void add(const Event& event, const Sample& sample);
    std::vector<NamedCounter> takeCounters() { return std::move(m_counters); }

private:
    struct Key {
        NameId name;
        /// loggingCpu, for a counter that is not of one CPU.
        CpuId cpu;
        EventPid owner;

        auto operator<=>(const Key&) const = default;
    };

    CounterTrack& addCounter(CpuId cpu, const Sample& sample);

    TraceBuilder& m_trace;
    std::map<Key, CounterTrack*> m_tracks;
    std::vector<NamedCounter> m_counters;
};

} // namespace tickscope::kernel
