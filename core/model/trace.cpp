#include "model/trace.h"

#include "base/parallel.h"
#include "base/text.h"

#include <fmt/format.h>

namespace tickscope {

void Trace::prepareToDraw() const
{
    std::vector<const SpanTrack*> tracks;
    for (const SpanTrack& track : m_spanTracks)
        tracks.push_back(&track);
    for (const CallTrack& calls : m_callTracks) {
        for (const SpanTrack& lane : calls.lanes())
            tracks.push_back(&lane);
    }
    forEachInParallel(tracks.size(), events.size(), [&](std::size_t index) { tracks[index]->grid(); });
}

Nanos Trace::callNanos(Wide ticks, std::int64_t count) const
{
    return roundedRatio(ticks * nanosPerSecond, Wide(callTicksPerSecond.value_or(nanosPerSecond)) * count);
}

std::string Trace::describeCallTime(Wide ticks, std::int64_t count) const
{
    std::string time = formatDuration(callNanos(ticks, count), unit);
    if (!cycleClock)
        return time;

    const std::string cycles = groupDigits(roundedRatio(ticks, count));
    const std::string rate = formatValue(double(cycleClock->hertz), ValueUnit::Hertz);
    const std::string_view caveat = cycleClock->isAssumed ? ", assumed" : "";
    return fmt::format("{} ({} cycles at {}{})", time, cycles, rate, caveat);
}

std::string Trace::timeCaveat() const
{
    if (!hasStamps)
        return "reconstructed";
    if (cycleClock && cycleClock->isAssumed)
        return fmt::format("at {}, assumed", formatValue(double(cycleClock->hertz), ValueUnit::Hertz));
    return {};
}

Description Trace::describeCall(const Row& row, std::size_t index) const
{
    const Call call = row.calls->call(index);
    Description description{.title = std::string(names[call.name]), .eventHint = std::string(names[call.name])};
    if (!call.complete)
        description.facts.push_back({"Incomplete", "the trace does not prove its end, so it is in no statistic"});
    else if (!callTicksPerSecond)
        description.facts.push_back({"Duration", "not recorded"});
    else
        description.facts.push_back({"Duration", describeCallTime(call.duration)});
    description.statesDuration = true;
    description.facts.push_back({"Depth", std::to_string(call.depth)});
    if (const NameId site = row.calls->callSite(index); site != emptyName)
        description.facts.push_back({"Called from", std::string(names[site])});
    return description;
}

std::vector<Fact> describeTrace(const Trace& trace)
{
    const bool isTicks = trace.unit == TimeUnit::Ticks;
    const auto exact = [&](Nanos time) { return isTicks ? std::to_string(time) : formatScaled(time, 9); };
    std::vector<Fact> facts{{"format", trace.format}};
    if (trace.hasStamps) {
        const std::string_view unit = isTicks ? "ticks" : "s";
        const std::string range = fmt::format("{} to {} {}", exact(trace.range.begin), exact(trace.range.end), unit);
        facts.push_back({"range", range});
        facts.push_back({"length", formatDuration(trace.range.length(), trace.unit)});
    } else {
        facts.push_back({"length", "not recorded"});
    }
    facts.push_back({"events", std::to_string(trace.events.size())});
    if (isTicks)
        facts.push_back({"clock", "has no unit, so times are in ticks; --clock-hz converts them"});
    if (!trace.hasStamps)
        facts.push_back({"time", trace.timeCaveat()});
    facts.insert(facts.end(), trace.facts.begin(), trace.facts.end());
    facts.push_back({"problems", std::to_string(trace.problems.total())});
    return facts;
}

} // namespace tickscope
