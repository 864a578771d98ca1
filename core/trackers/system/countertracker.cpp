#include "trackers/system/countertracker.h"

#include <fmt/format.h>

namespace tickscope::kernel {

void CounterTracker::add(const Event& event, const Sample& sample)
{
    const CpuId cpu = sample.unit == SampleUnit::NanosOnCpu ? event.context.cpu : loggingCpu;
    CounterTrack*& track = m_tracks[{sample.row, cpu, sample.owner}];
    if (!track)
        track = &addCounter(cpu, sample);
    track->append(event.time, sample.value);
}

CounterTrack& CounterTracker::addCounter(CpuId cpu, const Sample& sample)
{
    TraceBuilder::checkRowCount(m_counters.size());
    CounterTrack& track = m_trace.addCounter();
    NamedCounter counter{.track = &track, .name = std::string(m_trace.names()[sample.row])};
    if (sample.unit == SampleUnit::NanosOnCpu) {
        counter.name = fmt::format("cpu{} {}", cpu, counter.name);
        counter.unit = ValueUnit::Nanoseconds;
    } else if (sample.unit == SampleUnit::Hertz) {
        counter.unit = ValueUnit::Hertz;
    }
    if (sample.owner != 0)
        counter.pid = sample.owner;

    m_counters.push_back(std::move(counter));
    return track;
}

} // namespace tickscope::kernel
