#include "timeline/picking.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

namespace tickscope {

namespace {

/// Topmost first. A lane of calls has no legend.
std::vector<Layer> pickableLayers(const Row& row, std::uint32_t depth)
{
    if (row.calls)
        return depth < row.calls->lanes().size() ? std::vector<Layer>{{&row.calls->lanes()[depth]}}
                                                 : std::vector<Layer>();
    std::vector<Layer> layers;
    std::copy_if(row.layers.rbegin(), row.layers.rend(), std::back_inserter(layers),
                 [](const Layer& layer) { return bool(layer.legend->describe); });
    return layers;
}

/// A counter's layers are the times at which its value is not known.
const CounterTrack::Point* knownValueAt(const Row& row, Nanos time)
{
    const auto covers = [time](const Layer& layer) { return layer.track->timeIn({time, time + 1}) > 0; };
    return row.counter && std::ranges::none_of(row.layers, covers) ? row.counter->at(time) : nullptr;
}

Location locationOf(const Row& row, RowId id, std::uint32_t depth, TimeRange range)
{
    return {range, id, row.calls ? std::optional(depth) : std::nullopt};
}

/// The span with that range; else one that ends where it does; else one around it.
std::pair<const Span*, const Legend*> findSpan(const Row& row, const Location& location)
{
    std::pair<const Span*, const Legend*> best{};
    int bestFit = 0;
    const TimeRange range = location.range;
    for (const Layer& layer : pickableLayers(row, location.depth.value_or(0))) {
        for (const Span& span : layer.track->touching({range.end, range.end})) {
            const int fit = span.range() == range                       ? 3
                          : span.end == range.end && range.length() > 0 ? 2
                          : span.start <= range.begin                   ? 1
                                                                        : 0;
            if (fit > bestFit) {
                best = {&span, layer.legend};
                bestFit = fit;
            }
        }
    }

    return best;
}

Description describeStep(const Row& row, TimeRange range)
{
    const CounterTrack::Point* point = row.counter->at(range.begin);
    if (!point)
        return {.title = row.title(), .facts = {{"Value", "none"}}, .hasEvent = false};
    Description description{row.title(), {{"Value", formatValue(point->value, row.unit)}}};
    if (row.looksBack && point != &row.counter->points().back())
        description.eventTime = (point + 1)->time;
    return description;
}

const CallBatch* batchAt(const CallTrack& calls, TimeRange range)
{
    const auto found = std::ranges::find(calls.batches(), range, &CallBatch::range);
    return found == calls.batches().end() ? nullptr : &*found;
}

/// A dump can hold several outermost calls, so none of them stands for it.
Description describeDump(const Trace& trace, const CallTrack& calls, const CallBatch& batch)
{
    Description description{.title = fmt::format("Dump {}", batch.number)};
    description.facts.push_back({"Duration", batch.duration ? trace.describeCallTime(*batch.duration)
                                                            : "not known: it has the counters of both cores"});
    constexpr std::size_t mostListed = 8;
    for (std::uint32_t index = batch.firstCall; index < batch.endCall && description.facts.size() <= mostListed;
         ++index) {
        if (const Call& call = calls.calls()[index]; call.depth == 0)
            description.facts.push_back(
                {"Calls", fmt::format("{}, {}", trace.names[call.name],
                                      call.complete ? formatDuration(trace.callNanos(call.duration)) : "incomplete")});
    }
    return description;
}

} // namespace

std::string rowPath(const Row& row)
{
    return row.kind + '/' + row.title();
}

std::optional<Location> findItem(const Row& row, RowId id, TimeRange range)
{
    if (row.counter || (row.calls && batchAt(*row.calls, range)))
        return Location{range, id};
    const std::size_t depths = row.calls ? row.calls->lanes().size() : 1;
    std::optional<Location> best;
    for (std::uint32_t depth = 0; depth < depths; ++depth) {
        const Location location = locationOf(row, id, depth, range);
        const Span* span = findSpan(row, location).first;
        if (span && span->range() == range)
            return location;
        if (span && span->end == range.end && !row.calls)
            best = location;
    }
    return best;
}

std::optional<Location> pickAt(const Row& row, RowId id, std::uint32_t depth, Nanos time, Nanos tolerance)
{
    if (const CounterTrack::Point* point = knownValueAt(row, time)) {
        const bool isLast = point == &row.counter->points().back();
        return Location{{point->time, isLast ? point->time : (point + 1)->time}, id};
    }

    // What is too thin to hit wins over what lies around it, and of several such, the longest.
    constexpr std::size_t mostInspected = 256;
    const Span* best = nullptr;
    const auto rank = [&](const Span& span) {
        const bool isThin = span.duration() < tolerance;
        return std::tuple(isThin || span.range().contains(time), isThin, isThin ? span.duration() : 0);
    };

    for (const Layer& layer : pickableLayers(row, depth)) {
        const auto near = layer.track->touching({time - tolerance, time + tolerance});
        for (const Span& span : near.first(std::min(near.size(), mostInspected)))
            best = !best || rank(span) > rank(*best) ? &span : best;
    }

    return best ? std::optional(locationOf(row, id, depth, best->range())) : std::nullopt;
}

std::optional<Location> pickBeside(const Row& row, RowId id, std::uint32_t depth, Nanos time, bool isForward)
{
    std::optional<TimeRange> best;
    const auto consider = [&](const auto& column, auto rangeOf) {
        const std::size_t next = column.partitionPoint(
            [&](const auto& item) { return isForward ? rangeOf(item).begin <= time : rangeOf(item).begin < time; });
        if (next == (isForward ? column.size() : 0))
            return;
        const TimeRange range = rangeOf(column[isForward ? next : next - 1]);
        if (!best || (isForward ? range.begin < best->begin : range.begin > best->begin))
            best = range;
    };

    if (row.counter)
        consider(row.counter->points(), [](const CounterTrack::Point& point) {
            return TimeRange{point.time, point.time};
        });
    for (const Layer& layer : pickableLayers(row, depth))
        consider(layer.track->spans(), [](const Span& span) { return span.range(); });
    return best ? std::optional(locationOf(row, id, depth, *best)) : std::nullopt;
}

Description describeLocation(const Trace& trace, const Row& row, const Location& location)
{
    const auto [span, legend] = findSpan(row, location);
    const bool isTheSpan = span && span->range() == location.range;
    if (row.counter && !isTheSpan)
        return describeStep(row, location.range);
    if (const CallBatch* batch = row.calls && !location.depth ? batchAt(*row.calls, location.range) : nullptr)
        return describeDump(trace, *row.calls, *batch);
    if (!span)
        return {row.title()};
    Description description = legend ? legend->describe(*span) : trace.describeCall(row, span->detail);
    description.hasEvent = !legend || legend->ink != Ink::Unknown;
    // A delay that includes a late timer begins before the wait that it ends with.
    if (legend && legend->ink == Ink::Waiting && location.range.begin < span->start) {
        description.facts.insert(description.facts.begin(), {std::exchange(description.title, "Late wakeup"),
                                                             formatDuration(span->duration(), trace.unit)});
        description.eventTime = span->start;
    }
    return description;
}

std::optional<std::size_t> findSourceEvent(const Trace& trace, Nanos time, const Description& description)
{
    constexpr std::size_t mostRead = 64;
    if (!description.hasEvent)
        return std::nullopt;
    time = description.eventTime.value_or(time);
    const auto [first, last] = trace.events.indexesIn({time, time});
    std::optional<std::size_t> best;
    int bestFit = -1;
    for (std::size_t index = first; trace.source && index < std::min(last, first + mostRead); ++index) {
        const EventText event = trace.source->read(trace.events[index].place);
        const int fit =
            (event.cpu == description.cpu ? 2 : 0) + (contains(event.source, description.eventHint) ? 1 : 0);
        if (fit > bestFit) {
            best = index;
            bestFit = fit;
        }
    }
    return best;
}

} // namespace tickscope
