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
    if (row.calls) {
        if (depth >= row.calls->lanes().size())
            return {};
        return {Layer{.track = &row.calls->lanes()[depth]}};
    }

    std::vector<Layer> layers;
    std::copy_if(row.layers.rbegin(), row.layers.rend(), std::back_inserter(layers),
                 [](const Layer& layer) { return bool(layer.legend->describe); });
    return layers;
}

/// A counter's layers are the times at which its value is not known.
std::optional<CounterTrack::Step> knownStepAt(const Row& row, Nanos time)
{
    const auto covers = [time](const Layer& layer) { return layer.track->timeIn({time, time + 1}) > 0; };
    if (!row.counter || std::ranges::any_of(row.layers, covers))
        return std::nullopt;
    return row.counter->at(time);
}

Location locationOf(const RowLevel& level, TimeRange range)
{
    return {range, level.id, level.row.calls ? std::optional(level.depth) : std::nullopt};
}

/// How well a span that touches a range's end stands for that range, from worst to best.
enum class Fit : std::uint8_t { None, Surrounds, EndsAlike, Exact };

Fit fitOf(const Span& span, TimeRange range)
{
    if (span.range() == range)
        return Fit::Exact;
    if (span.end == range.end && range.length() > 0)
        return Fit::EndsAlike;
    return span.start <= range.begin ? Fit::Surrounds : Fit::None;
}

struct FoundSpan {
    Span span;
    /// Null for a call.
    const Legend* legend = nullptr;
    Fit fit = Fit::None;
};

FoundSpan findSpan(const Row& row, const Location& location)
{
    FoundSpan best;
    for (const Layer& layer : pickableLayers(row, location.depth.value_or(0))) {
        for (const Span& span : layer.track->touching({location.range.end, location.range.end})) {
            const Fit fit = fitOf(span, location.range);
            if (fit > best.fit)
                best = {span, layer.legend, fit};
        }
    }
    return best;
}

/// Where the track's next span after the time is, or its last before it.
std::optional<TimeRange> rangeBeside(const SpanTrack& track, Nanos time, bool isForward)
{
    if (isForward) {
        const SpanCursor<> next = track.seek(time + 1);
        return next.atEnd() ? std::nullopt : std::optional((*next).range());
    }
    const SpanCursor<> next = track.seek(time);
    return next.atStart() ? std::nullopt : std::optional((*next.previous()).range());
}

std::optional<TimeRange> rangeBeside(const CounterTrack& track, Nanos time, bool isForward)
{
    const auto momentOf = [&](std::size_t number) {
        const Nanos moment = track.point(number).time;
        return TimeRange{moment, moment};
    };
    if (isForward) {
        const std::size_t next = track.seek(time + 1);
        return next == track.size() ? std::nullopt : std::optional(momentOf(next));
    }
    const std::size_t next = track.seek(time);
    return next == 0 ? std::nullopt : std::optional(momentOf(next - 1));
}

Description describeStep(const Row& row, TimeRange range)
{
    const auto step = row.counter->at(range.begin);
    if (!step)
        return {.title = row.title(), .facts = {{"Value", "none"}}, .hasEvent = false};

    Description description{row.title(), {{"Value", formatValue(step->value, row.unit)}}};
    description.eventHint = row.eventHint;
    if (row.looksBack)
        description.eventTime = step->end;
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
    std::string duration = "not known: it has the counters of both cores";
    if (batch.duration)
        duration = trace.describeCallTime(*batch.duration);
    description.facts.push_back({"Duration", duration});
    description.statesDuration = true;

    constexpr std::size_t mostListed = 8;
    std::size_t listed = 0;
    for (std::uint32_t index = batch.firstCall; index < batch.endCall && listed < mostListed; ++index) {
        const Call call = calls.call(index);
        if (call.depth != 0)
            continue;
        const std::string time = call.complete ? formatDuration(trace.callNanos(call.duration)) : "incomplete";
        description.facts.push_back({"Calls", fmt::format("{}, {}", trace.names[call.name], time)});
        ++listed;
    }
    return description;
}

} // namespace

std::optional<RankedSpan> pickByLength(std::span<const RowLevel> levels, const std::optional<TimeRange>& from,
                                       bool isShorter, TimeRange within)
{
    // Spans of one length are in order of time.
    const auto order = [isShorter](TimeRange range) {
        return isShorter ? std::pair(-range.length(), range.begin) : std::pair(range.length(), -range.begin);
    };

    std::optional<Location> best;
    std::size_t passed = 0;
    std::size_t count = 0;
    const auto consider = [&](const RowLevel& level, TimeRange range) {
        ++count;
        if (from && order(range) <= order(*from))
            ++passed;
        else if (!best || order(range) < order(best->range))
            best = locationOf(level, range);
    };

    for (const RowLevel& level : levels) {
        for (const Layer& layer : level.row.layers) {
            // Ticks are the begins that have no end.
            if (layer.legend->style == SpanStyle::Tick)
                continue;
            for (const Span& span : layer.track->beginningIn(within))
                consider(level, span.range());
        }
    }
    if (!best)
        return std::nullopt;
    return RankedSpan{*best, isShorter ? passed : count - 1 - passed, count};
}

std::optional<Location> findItem(const Row& row, RowId id, TimeRange range)
{
    if (row.counter || (row.calls && batchAt(*row.calls, range)))
        return Location{range, id};
    const std::size_t depths = row.calls ? row.calls->lanes().size() : 1;
    std::optional<Location> best;
    for (std::uint32_t depth = 0; depth < depths; ++depth) {
        const Location location = locationOf({row, id, depth}, range);
        const FoundSpan found = findSpan(row, location);
        if (found.fit == Fit::Exact)
            return location;
        if (found.fit != Fit::None && found.span.end == range.end && !row.calls)
            best = location;
    }
    return best;
}

std::optional<Location> pickAt(const RowLevel& level, Nanos time, Nanos tolerance)
{
    if (const auto step = knownStepAt(level.row, time))
        return Location{{step->start, step->end.value_or(step->start)}, level.id};

    // What is too thin to hit wins over what lies around it, and of several such, the longest.
    constexpr std::size_t mostInspected = 256;
    std::optional<Span> best;
    const auto rank = [&](const Span& span) {
        const bool isThin = span.duration() < tolerance;
        const bool isHit = isThin || span.range().contains(time);
        const Nanos thinLength = isThin ? span.duration() : 0;
        return std::tuple(isHit, isThin, thinLength);
    };

    for (const Layer& layer : pickableLayers(level.row, level.depth)) {
        for (const Span& span : layer.track->touching({time - tolerance, time + tolerance}).first(mostInspected)) {
            if (!best || rank(span) > rank(*best))
                best = span;
        }
    }
    return best ? std::optional(locationOf(level, best->range())) : std::nullopt;
}

std::optional<Location> pickBeside(const RowLevel& level, Nanos time, bool isForward)
{
    const auto isNearer = [isForward](TimeRange a, TimeRange b) {
        return isForward ? a.begin < b.begin : a.begin > b.begin;
    };

    auto nearest = level.row.counter ? rangeBeside(*level.row.counter, time, isForward) : std::nullopt;
    for (const Layer& layer : pickableLayers(level.row, level.depth)) {
        const auto range = rangeBeside(*layer.track, time, isForward);
        if (range && (!nearest || isNearer(*range, *nearest)))
            nearest = range;
    }
    return nearest ? std::optional(locationOf(level, *nearest)) : std::nullopt;
}

Description describeLocation(const Trace& trace, const Row& row, const Location& location)
{
    const auto [span, legend, fit] = findSpan(row, location);
    if (row.counter && fit != Fit::Exact)
        return describeStep(row, location.range);
    if (row.calls && !location.depth) {
        if (const CallBatch* batch = batchAt(*row.calls, location.range))
            return describeDump(trace, *row.calls, *batch);
    }
    if (fit == Fit::None)
        return {row.title()};
    Description description = legend ? legend->describe(span) : trace.describeCall(row, CallSpan::from(span).call);
    description.hasEvent = !legend || legend->style != SpanStyle::Unknown;
    // A delay that includes a late timer begins before the wait that it ends with.
    if (legend && legend->style == SpanStyle::Waiting && location.range.begin < span.start) {
        const Fact wait{description.title, formatDuration(span.duration(), trace.unit)};
        description.facts.insert(description.facts.begin(), wait);
        description.title = "Late wakeup";
        description.eventTime = span.start;
    }
    return description;
}

std::optional<std::size_t> findSourceEvent(const Trace& trace, Nanos time, const Description& description)
{
    constexpr std::size_t mostRead = 64;

    if (!description.hasEvent || !trace.source)
        return std::nullopt;
    if (description.event)
        return description.event;

    time = description.eventTime.value_or(time);
    const auto [first, last] = trace.events.indexesIn({time, time});
    // Of the events with that stamp, one on the right CPU is better than one that only has the right text.
    const auto cursor = trace.source->cursor();
    std::optional<std::size_t> best;
    std::tuple<bool, bool, bool> bestFit;
    for (std::size_t index = first; index < std::min(last, first + mostRead); ++index) {
        const Place place = trace.events[index].place;
        const EventFields& fields = cursor->fields(place);
        const bool isOnCpu = fields.cpu == description.cpu;
        const bool isOfFunction = !fields.function.empty() && fields.function == description.eventHint;
        const std::tuple fit(isOnCpu, isOfFunction, contains(cursor->searchedText(place), description.eventHint));
        if (!best || fit > bestFit) {
            best = index;
            bestFit = fit;
        }
    }
    return best;
}

} // namespace tickscope
