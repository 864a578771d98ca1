#include "model/trace.h"

#include "base/errors.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "base/text.h"

#include <fmt/format.h>

namespace tickscope {

void Trace::checkRowCount(std::size_t count)
{
    if (count >= limits::rows)
        throw FileError(fmt::format("more threads or tracks than the limit of {}", limits::rows));
}

RowId Trace::addRow(Row row)
{
    checkRowCount(rows.size());
    rows.push_back(std::move(row));
    return RowId(rows.size() - 1);
}

RowId Trace::addGroup(std::string name, std::optional<RowId> parent, bool sortsChildren)
{
    return addRow({.kind = "group", .name = std::move(name), .parent = parent, .sortsChildren = sortsChildren});
}

SpanTrack& Trace::addSpans(SpanTrack track)
{
    const std::scoped_lock lock(m_tracksMutex);
    return m_spanTracks.emplace_back(std::move(track));
}

CounterTrack& Trace::addCounter()
{
    const std::scoped_lock lock(m_tracksMutex);
    return m_counterTracks.emplace_back();
}

const Legend* Trace::addNameLegend(Ink ink)
{
    const auto nameOf = [this](std::uint32_t value) { return std::string(names[value]); };
    return addLegend({.ink = ink,
                      .colourName = nameOf,
                      .label = [nameOf](const Span& span) { return nameOf(span.value); },
                      .describe = [nameOf](const Span& span) { return Description{nameOf(span.value)}; }});
}

const Legend* Trace::addPlainLegend(Ink ink, const std::string& title)
{
    return addLegend({.ink = ink,
                      .colourName = [title](std::uint32_t) { return title; },
                      .label = [title](const Span&) { return title; },
                      .describe = [title](const Span&) { return Description{title}; }});
}

void Trace::finish()
{
    events.finish();
    if (!events.empty())
        extendRange({events[0].time, events[events.size() - 1].time});
    range = m_extent.value_or(TimeRange{});

    const std::size_t spanCount = m_spanTracks.size();
    const std::size_t counterCount = m_counterTracks.size();
    forEachInParallel(1 + spanCount + counterCount + m_callTracks.size(), events.size(), [&](std::size_t task) {
        if (task-- == 0)
            findBusyRange();
        else if (task < spanCount)
            m_spanTracks[task].finish();
        else if (task < spanCount + counterCount)
            m_counterTracks[task - spanCount].finish();
        else
            m_callTracks[task - spanCount - counterCount].finish(range.end);
    });
}

void Trace::findBusyRange()
{
    constexpr std::size_t fewestEvents = 12;
    constexpr Nanos squashedBy = 200;
    busyRange = range;
    if (events.size() < fewestEvents)
        return;
    const std::size_t strays = 1 + events.size() / 1000;
    const TimeRange core{events[strays].time, events[events.size() - 1 - strays].time};
    const TimeRange stamps{events[0].time, events[events.size() - 1].time};
    if (core.length() == 0 || stamps.length() / squashedBy <= core.length())
        return;
    const auto [first, last] = events.indexesIn({core.begin - core.length(), core.end + core.length()});
    busyRange = {events[first].time, events[last - 1].time};
    const Nanos wild = first > 0 ? stamps.begin : stamps.end;
    problems.add(
        {std::string(problem::wildTimestamp), events.size() - (last - first), 0,
         fmt::format("an event at {} is far from the rest ({} to {}), and stretches the trace and its "
                     "percentages: select a range",
                     formatTime(wild, unit), formatTime(busyRange.begin, unit), formatTime(busyRange.end, unit)),
         wild});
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
    return fmt::format("{} ({} cycles at {}{})", time, groupDigits(roundedRatio(ticks, count)),
                       formatValue(double(cycleClock->hertz), "Hz"), cycleClock->isAssumed ? ", assumed" : "");
}

std::string Trace::timeCaveat() const
{
    if (!hasStamps)
        return "reconstructed";
    if (cycleClock && cycleClock->isAssumed)
        return fmt::format("at {}, assumed", formatValue(double(cycleClock->hertz), "Hz"));
    return {};
}

Description Trace::describeCall(const Row& row, std::size_t index) const
{
    const Call& call = row.calls->calls()[index];
    Description description{.title = std::string(names[call.name]), .eventHint = std::string(names[call.name])};
    if (!call.complete)
        description.facts.push_back({"Incomplete", "the trace does not prove its end, so it is in no statistic"});
    else if (!callTicksPerSecond)
        description.facts.push_back({"Duration", "not recorded"});
    else
        description.facts.push_back({"Duration", describeCallTime(call.duration)});
    description.facts.push_back({"Depth", std::to_string(call.depth)});
    if (const NameId site = row.calls->callSite(index); site != emptyName)
        description.facts.push_back({"Called from", std::string(names[site])});
    return description;
}

} // namespace tickscope
