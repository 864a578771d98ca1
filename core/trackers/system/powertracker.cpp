#include "trackers/system/powertracker.h"

#include "base/limits.h"

#include <cstdint>
#include <utility>

namespace tickscope::kernel {

namespace {

/// The active state, which is -1, comes first.
std::size_t trackIndexOf(std::int64_t state)
{
    return std::size_t(state - activeState);
}

/// Takes back what a track says of the time from then on.
void rewind(SpanTrack* track, Nanos time)
{
    if (!track)
        return;
    Column<Span>& spans = track->editableSpans();
    spans.truncate(spans.partitionPoint([time](const Span& span) { return span.start <= time; }));
    if (!spans.empty() && spans.back().end > time)
        spans.back() = {spans.back().start, time, 0, 1};
}

} // namespace

void Power::changeIdle(const Event& event, const IdleChange& change)
{
    Generation& generation = change.isLegacy ? m_legacy : m_current;
    ++generation.idleEvents;
    CpuState& cpu = generation.cpus[change.cpu == loggingCpu ? event.context.cpu : change.cpu];
    cpu.hasIdleEvents = true;
    if (cpu.state != change.state)
        enterState(cpu, change.state, event.time);
}

void Power::enterState(CpuState& cpu, std::int32_t state, Nanos time)
{
    if (cpu.state)
        cpu.stateTracks[trackIndexOf(*cpu.state)]->append({cpu.since.value_or(0), time});
    else
        endUnknown(cpu, time);

    const auto index = trackIndexOf(state);
    if (index >= cpu.stateTracks.size())
        cpu.stateTracks.resize(index + 1);
    if (!cpu.stateTracks[index])
        cpu.record.states[state] = cpu.stateTracks[index] = &m_directory.trace().addSpans();
    cpu.state = state;
    cpu.since = time;
}

void Power::endUnknown(CpuState& cpu, Nanos time)
{
    if (!cpu.record.unknownState)
        cpu.record.unknownState = &m_directory.trace().addSpans();
    cpu.record.unknownState->append({cpu.since.value_or(-limits::nanos), time});
}

/// Makes the range, which ends now, belong to no C-state. The state after it is unknown.
void Power::leaveOut(CpuState& cpu, TimeRange range)
{
    cutStay(cpu, range.end);
    endUnknown(cpu, range.end);
    rewind(cpu.record.unknownState, range.begin);
    for (SpanTrack* track : cpu.stateTracks)
        rewind(track, range.begin);
    cpu.since = range.end;
}

void Power::addDowntime(SpanTrack*& track, TimeRange range)
{
    if (!track)
        track = &m_directory.trace().addSpans();
    track->append({range.begin, range.end});
}

void Power::goOffline(CpuId cpu, Nanos time)
{
    if (!isOffline(cpu))
        m_downtimes[cpu].offlineSince = time;
}

void Power::comeOnline(CpuId cpu, Nanos time)
{
    CpuDowntime& downtime = m_downtimes[cpu];
    const TimeRange offline{std::exchange(downtime.offlineSince, std::nullopt).value_or(time), time};
    addDowntime(downtime.offline, offline);
    leaveOut(m_current.cpus[cpu], offline);
    leaveOut(m_legacy.cpus[cpu], offline);
}

void Power::resume(CpuId cpu, TimeRange suspended)
{
    addDowntime(m_downtimes[cpu].suspended, suspended);
    for (Generation* generation : {&m_current, &m_legacy}) {
        leaveOut(generation->cpus[cpu], suspended);
        enterState(generation->cpus[cpu], activeState, suspended.end);
    }
}

void Power::changeFrequency(const Event& event, const FrequencyChange& change)
{
    Generation& generation = change.isLegacy ? m_legacy : m_current;
    ++generation.frequencyEvents;
    CounterTrack*& track = generation.cpus[change.cpu == loggingCpu ? event.context.cpu : change.cpu].record.frequency;
    if (!track)
        track = &m_directory.trace().addCounter();
    if (track->points().empty() || track->points().back().value != change.kilohertz)
        track->append(event.time, change.kilohertz);
}

void Power::cutStay(CpuState& cpu, Nanos time)
{
    if (!cpu.state || !cpu.since)
        return;
    time = std::max(time, *cpu.since);
    cpu.stateTracks[trackIndexOf(*cpu.state)]->append({*cpu.since, time, 0, 1});
    cpu.state.reset();
    cpu.since = time;
}

void Power::stopCpu(CpuId cpu, Nanos time)
{
    cutStay(m_current.cpus[cpu], time);
    cutStay(m_legacy.cpus[cpu], time);
}

void Power::finish(TimeRange range)
{
    for (std::size_t cpu = 0; cpu < m_downtimes.size(); ++cpu) {
        if (!isOffline(CpuId(cpu)))
            continue;
        comeOnline(CpuId(cpu), range.end);
        // The trace's end cuts this stay off.
        m_downtimes[cpu].offline->editableSpans().back().detail = 1;
    }

    Generation& idle = m_current.idleEvents > 0 ? m_current : m_legacy;
    for (std::size_t cpu = 0; cpu < idle.cpus.size(); ++cpu) {
        if (idle.cpus[cpu].hasIdleEvents)
            finishStates(CpuId(cpu), idle.cpus[cpu], range);
    }
    Generation& frequency = m_current.frequencyEvents > 0 ? m_current : m_legacy;
    for (std::size_t cpu = 0; cpu < frequency.cpus.size(); ++cpu) {
        if (CounterTrack* track = frequency.cpus[cpu].record.frequency)
            finishFrequencies(CpuId(cpu), *track, range);
    }
    for (auto& [id, cpu] : m_directory.records().cpus) {
        cpu.power.offline = m_downtimes[id].offline;
        cpu.power.suspended = m_downtimes[id].suspended;
    }

    const std::uint64_t ignored =
        (&idle == &m_current ? m_legacy.idleEvents : 0) + (&frequency == &m_current ? m_legacy.frequencyEvents : 0);
    if (ignored > 0)
        m_directory.trace().problems.add({"old-power-events", ignored, 0,
                                          "power_start, power_end or power_frequency were ignored, as the trace also "
                                          "has cpu_idle or cpu_frequency"});
}

void Power::finishStates(CpuId cpu, CpuState& state, TimeRange range)
{
    cutStay(state, range.end);
    Column<Span>& unknown = state.record.unknownState->editableSpans();
    unknown.append({state.since.value_or(range.end), range.end});
    unknown[0].start = range.begin;
    unknown.removeIf([](const Span& span) { return span.duration() <= 0; });
    CpuPower& power = m_directory.cpu(cpu).power;
    power.states = state.record.states;
    power.unknownState = state.record.unknownState;
}

void Power::finishFrequencies(CpuId cpu, CounterTrack& frequency, TimeRange range)
{
    CpuPower& power = m_directory.cpu(cpu).power;
    power.frequency = &frequency;
    const auto& points = frequency.points();
    power.unknownFrequency = &m_directory.trace().addSpans();
    if (points[0].time > range.begin)
        power.unknownFrequency->append({range.begin, points[0].time});
    for (std::size_t i = 0; i < points.size(); ++i) {
        SpanTrack*& spans = power.frequencies[std::uint32_t(points[i].value)].spans;
        if (!spans)
            spans = &m_directory.trace().addSpans();
        spans->append({points[i].time, i + 1 < points.size() ? points[i + 1].time : range.end});
    }
}

void Power::sumIdleByFrequency()
{
    for (auto& [id, cpu] : m_directory.records().cpus) {
        for (auto& [kilohertz, residency] : cpu.power.frequencies) {
            residency.idleBefore.append(0);
            for (const Span& span : residency.spans->spans())
                residency.idleBefore.append(residency.idleBefore.back() + cpu.power.idleTimeIn(span.range()));
        }
    }
}

} // namespace tickscope::kernel
