#include "trackers/system/powertracker.h"

#include "base/limits.h"

#include <cstdint>
#include <utility>

namespace tickscope::kernel {

namespace {

constexpr ProblemKind oldPowerEvents{"old-power-events"};

/// The active state, which is -1, comes first.
std::size_t trackIndexOf(std::int64_t state)
{
    return std::size_t(state - activeState);
}

CpuId resolveCpu(CpuId cpu, const Event& event)
{
    return cpu == loggingCpu ? event.context.cpu : cpu;
}

/// Takes back what a track says of the time from then on.
void rewind(Track<Stay>& track, Nanos time)
{
    if (track.empty())
        return;
    track.removeFrom(track.seek(time + 1));
    if (!track.empty() && track.all().back().end > time)
        track.replaceLast({{track.all().back().start, time}, true});
}

} // namespace

void PowerTracker::changeIdle(const Event& event, const IdleChange& change)
{
    Generation& generation = change.api == PowerApi::Legacy ? m_legacy : m_current;
    ++generation.idleEvents;
    CpuState& cpu = generation.cpus[resolveCpu(change.cpu, event)];
    cpu.hasIdleEvents = true;
    if (cpu.state != change.state)
        enterState(cpu, change.state, event.time);
}

void PowerTracker::enterState(CpuState& cpu, std::int32_t state, Nanos time)
{
    if (cpu.state)
        cpu.stays[trackIndexOf(*cpu.state)].append({{cpu.since.value_or(0), time}});
    else
        endUnknown(cpu, time);

    const auto index = trackIndexOf(state);
    if (index >= cpu.stays.size())
        cpu.stays.resize(index + 1);
    m_builder.trace().addIfMissing(cpu.stays[index]);
    cpu.state = state;
    cpu.since = time;
}

void PowerTracker::endUnknown(CpuState& cpu, Nanos time)
{
    m_builder.trace().addIfMissing(cpu.unknownState).append({{cpu.since.value_or(-limits::nanos), time}});
}

/// Makes the range, which ends now, belong to no C-state. The state after it is unknown.
void PowerTracker::leaveOut(CpuState& cpu, TimeRange range)
{
    cutStay(cpu, range.end);
    endUnknown(cpu, range.end);
    rewind(cpu.unknownState, range.begin);
    for (Track<Stay>& track : cpu.stays)
        rewind(track, range.begin);
    cpu.since = range.end;
}

void PowerTracker::goOffline(CpuId cpu, Nanos time)
{
    if (!isOffline(cpu))
        m_downtimes[cpu].offlineSince = time;
}

void PowerTracker::comeOnline(CpuId cpu, Nanos time)
{
    CpuDowntime& downtime = m_downtimes[cpu];
    const TimeRange offline{downtime.offlineSince.value_or(time), time};
    downtime.offlineSince.reset();
    m_builder.trace().addIfMissing(downtime.offline).append({{offline.begin, offline.end}});
    leaveOut(m_current.cpus[cpu], offline);
    leaveOut(m_legacy.cpus[cpu], offline);
}

void PowerTracker::resume(CpuId cpu, TimeRange suspended)
{
    m_builder.trace().addIfMissing(m_downtimes[cpu].suspended).append({{suspended.begin, suspended.end}});
    for (Generation* generation : {&m_current, &m_legacy}) {
        leaveOut(generation->cpus[cpu], suspended);
        enterState(generation->cpus[cpu], activeState, suspended.end);
    }
}

void PowerTracker::changeFrequency(const Event& event, const FrequencyChange& change)
{
    Generation& generation = change.api == PowerApi::Legacy ? m_legacy : m_current;
    ++generation.frequencyEvents;
    CounterTrack*& track = generation.cpus[resolveCpu(change.cpu, event)].frequency;
    if (!track)
        track = &m_builder.trace().addCounter();
    if (track->empty() || track->lastPoint().value != change.kilohertz)
        track->append(event.time, change.kilohertz);
}

void PowerTracker::cutStay(CpuState& cpu, Nanos time)
{
    if (!cpu.state || !cpu.since)
        return;
    time = std::max(time, *cpu.since);
    cpu.stays[trackIndexOf(*cpu.state)].append({{*cpu.since, time}, true});
    cpu.state.reset();
    cpu.since = time;
}

void PowerTracker::stopCpu(CpuId cpu, Nanos time)
{
    cutStay(m_current.cpus[cpu], time);
    cutStay(m_legacy.cpus[cpu], time);
}

void PowerTracker::finish(TimeRange range)
{
    for (std::size_t cpu = 0; cpu < m_downtimes.size(); ++cpu) {
        if (!isOffline(CpuId(cpu)))
            continue;
        comeOnline(CpuId(cpu), range.end);
        // The trace's end cuts this stay off.
        Track<Stay>& offline = m_downtimes[cpu].offline;
        offline.replaceLast({{offline.all().back().start, range.end}, true});
    }

    Generation& idle = m_current.idleEvents > 0 ? m_current : m_legacy;
    for (std::size_t cpu = 0; cpu < idle.cpus.size(); ++cpu) {
        if (idle.cpus[cpu].hasIdleEvents)
            finishStates(CpuId(cpu), idle.cpus[cpu], range);
    }
    Generation& frequency = m_current.frequencyEvents > 0 ? m_current : m_legacy;
    for (std::size_t cpu = 0; cpu < frequency.cpus.size(); ++cpu) {
        if (const CounterTrack* track = frequency.cpus[cpu].frequency)
            finishFrequencies(CpuId(cpu), *track, range);
    }
    for (auto& [id, cpu] : m_builder.records().cpus) {
        cpu.power.offline = std::move(m_downtimes[id].offline);
        cpu.power.suspended = std::move(m_downtimes[id].suspended);
    }

    noteIgnoredLegacyEvents();
}

void PowerTracker::noteIgnoredLegacyEvents()
{
    std::uint64_t ignored = 0;
    if (m_current.idleEvents > 0)
        ignored += m_legacy.idleEvents;
    if (m_current.frequencyEvents > 0)
        ignored += m_legacy.frequencyEvents;
    if (ignored == 0)
        return;

    const std::string message =
        "power_start, power_end or power_frequency were ignored, as the trace also has cpu_idle or cpu_frequency";
    m_builder.trace().problems().add({.kind = oldPowerEvents, .count = ignored, .message = message});
}

void PowerTracker::finishStates(CpuId cpu, CpuState& state, TimeRange range)
{
    cutStay(state, range.end);
    Track<Stay>& unknown = state.unknownState;
    unknown.append({{state.since.value_or(range.end), range.end}});
    unknown.replace(unknown.all().begin(), {{range.begin, unknown.all().front().end}});
    unknown.removeIf([](const Stay& stay) { return stay.duration() <= 0; });

    CpuPower& power = m_builder.cpu(cpu).power;
    power.unknownState = std::move(unknown);
    for (std::size_t index = 0; index < state.stays.size(); ++index) {
        if (state.stays[index].exists())
            power.states[std::int32_t(index) + activeState] = std::move(state.stays[index]);
    }
}

void PowerTracker::finishFrequencies(CpuId cpu, const CounterTrack& frequency, TimeRange range)
{
    TraceBuilder& trace = m_builder.trace();
    CpuPower& power = m_builder.cpu(cpu).power;
    power.frequency = &frequency;
    if (const Nanos firstKnown = frequency.point(0).time; firstKnown > range.begin)
        trace.addIfMissing(power.unknownFrequency).append({range.begin, firstKnown});

    // A CPU can have thousands, among which a hash table finds each step's far sooner than the ordered map.
    HashMap<std::uint32_t, Track<>*> tracks;
    for (std::size_t number = 0; number < frequency.size(); ++number) {
        const auto [start, kilohertz] = frequency.point(number);
        const Nanos end = number + 1 < frequency.size() ? frequency.point(number + 1).time : range.end;
        Track<>*& track = tracks[std::uint32_t(kilohertz)];
        if (!track)
            track = &trace.addIfMissing(power.frequencies[std::uint32_t(kilohertz)].spans);
        track->append({start, end});
    }
}

} // namespace tickscope::kernel
