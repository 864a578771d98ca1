#include "table/analysis.h"

#include <fmt/format.h>

#include <algorithm>
#include <exception>

namespace tickscope {

namespace {

struct Part {
    Table table;
    std::size_t trace;
    Nanos offset;
    std::string source;
    std::size_t firstRow = 0;
};

/// Times that were only reconstructed are no moments, and the range between two has no length to take a rate of.
void dropMoments(Table& table)
{
    table.range.reset();
    table.row = [rowOf = table.row, columns = table.columns](std::size_t row) {
        Cells cells = rowOf(row);
        for (std::size_t column = 0; column < cells.size(); ++column) {
            if (columns[column].unit == Unit::Timestamp)
                cells[column] = {};
        }
        return cells;
    };
}

Table computePart(const Analysis& analysis, const PlacedTrace& placed, std::optional<TimeRange> range,
                  const Options& options, const Progress& progress)
{
    const Trace& trace = *placed.trace;
    const TimeRange own = placed.ownRange(range);
    Table table = analysis.compute({trace, own, options, progress, placed.offset});
    table.name = analysis.name;
    table.timeUnit = trace.unit;
    table.owners.push_back(placed.trace);
    if (analysis.followsRange && !table.range)
        table.range = own;
    if (table.range)
        table.range = table.range->shifted(placed.offset);
    if (table.rowCount == 0 && table.note.empty() && !analysis.isOfferedFor(trace))
        table.note = analysis.hint;
    if (!trace.advice.empty() && !table.note.empty() && !analysis.hint.empty())
        table.note = trace.advice;
    if (std::ranges::count(table.columns, Unit::Duration, &TableColumn::unit) > 0)
        table.caveat = clockCaveat(trace);
    if (!trace.hasStamps)
        dropMoments(table);
    return table;
}

Cells shiftedRow(const Part& part, std::size_t row)
{
    Cells cells = part.table.row(row);
    for (std::size_t column = 0; column < cells.size() && part.offset != 0; ++column) {
        if (part.table.columns[column].unit != Unit::Timestamp)
            continue;
        if (auto* nanos = std::get_if<std::int64_t>(&cells[column]))
            *nanos += part.offset;
        else if (auto* seconds = std::get_if<double>(&cells[column]))
            *seconds += double(part.offset) / 1e9;
    }
    return cells;
}

Table join(std::vector<Part> all, bool namesSource)
{
    // A kind of trace can add columns of its own, which come last, and which the others leave empty.
    Table table = std::ranges::max_element(all, {}, [](const Part& part) { return part.table.columns.size(); })->table;
    const std::size_t width = table.columns.size();
    table.rowCount = 0;
    for (Part& part : all) {
        if (part.table.timeUnit != table.timeUnit && part.table.range)
            throw UsageError("one trace's clock counts ticks and another's seconds: set the clock rate (--clock-hz)");
        if (!part.table.caveat.empty())
            table.caveat = part.table.caveat;
        part.firstRow = table.rowCount;
        table.rowCount += part.table.rowCount;
        if (table.range && part.table.range)
            table.range = table.range->united(*part.table.range);
    }
    const auto parts = std::make_shared<const std::vector<Part>>(std::move(all));
    const auto partOf = [parts](std::size_t row) -> const Part& {
        return *std::prev(std::ranges::upper_bound(*parts, row, {}, &Part::firstRow));
    };

    if (namesSource)
        table.columns.push_back({"source", Unit::Text, Role::Key});
    table.row = [partOf, namesSource, width](std::size_t row) {
        const Part& part = partOf(row);
        Cells cells = shiftedRow(part, row - part.firstRow);
        cells.resize(width);
        if (namesSource)
            cells.emplace_back(part.source);
        return cells;
    };
    if (table.link) {
        table.link = [partOf](std::size_t row) {
            const Part& part = partOf(row);
            Link link = part.table.link(row - part.firstRow);
            link.trace = part.trace;
            return link;
        };
    }
    if (table.distribution) {
        table.distribution = [partOf](std::size_t row, const Progress& progress) {
            const Part& part = partOf(row);
            Distribution distribution = part.table.distribution(row - part.firstRow, progress);
            distribution.trace = part.trace;
            return distribution;
        };
    }
    if (std::ranges::all_of(*parts, [](const Part& part) { return bool(part.table.identity); }))
        table.identity = [partOf](std::size_t row) { return partOf(row).table.identity(row - partOf(row).firstRow); };
    else
        table.identity = {};
    return table;
}

} // namespace

TimeRange PlacedTrace::ownRange(std::optional<TimeRange> shared) const
{
    const TimeRange own = shared ? shared->shifted(-offset) : trace->range;
    if (!own.touches(trace->range))
        return own;
    return {std::max(own.begin, trace->range.begin), std::min(own.end, trace->range.end)};
}

std::string PlacedTrace::name() const
{
    return trace->path == "-" ? "standard input" : trace->path.substr(trace->path.rfind('/') + 1);
}

Table computeTable(const Analysis& analysis, std::span<const PlacedTrace> traces, std::optional<TimeRange> range,
                   const Options& options, const Progress& progress)
{
    const bool anyHasData =
        std::ranges::any_of(traces, [&](const PlacedTrace& placed) { return analysis.isOfferedFor(*placed.trace); });
    std::vector<Part> parts;
    std::exception_ptr refusal;
    for (std::size_t index = 0; index < traces.size(); ++index) {
        const PlacedTrace& placed = traces[index];
        if (anyHasData ? !analysis.isOfferedFor(*placed.trace) : !analysis.appliesTo(*placed.trace) || !parts.empty())
            continue;
        const bool sharesName = std::ranges::count(traces, placed.name(), &PlacedTrace::name) > 1;
        try {
            parts.push_back({computePart(analysis, placed, range, options, progress), index, placed.offset,
                             sharesName ? placed.trace->path : placed.name()});
        } catch (const UsageError&) {
            // A table without a panel is about one thread or moment, which need be in only one of the traces.
            if (!analysis.panel.empty())
                throw;
            refusal = std::current_exception();
        }
    }
    if (parts.empty() && refusal)
        std::rethrow_exception(refusal);
    if (parts.empty()) {
        std::vector<std::string_view> names;
        for (const Analysis* offered : offeredAnalyses(traces))
            names.push_back(offered->name);
        throw UsageError(
            fmt::format("this kind of trace has no table '{}'; it has {}", analysis.name, fmt::join(names, ", ")));
    }
    const bool namesSource = parts.size() > 1 || refusal;
    return join(std::move(parts), namesSource);
}

std::string clockCaveat(const Trace& trace)
{
    if (!trace.cycleClock || !trace.cycleClock->isAssumed)
        return {};
    return fmt::format("Times are {}: the dump gives only cycles. Set the real clock rate (--clock-hz).",
                       trace.timeCaveat());
}

TimeUnit sharedUnit(std::span<const PlacedTrace> traces)
{
    const auto countsTicks = [](const PlacedTrace& placed) { return placed.trace->unit == TimeUnit::Ticks; };
    return !traces.empty() && std::ranges::all_of(traces, countsTicks) ? TimeUnit::Ticks : TimeUnit::Nanoseconds;
}

TimeRange wholeRange(std::span<const PlacedTrace> traces)
{
    TimeRange range = traces.empty() ? TimeRange{} : traces.front().range();
    for (const PlacedTrace& placed : traces)
        range = range.united(placed.range());
    return range;
}

} // namespace tickscope
