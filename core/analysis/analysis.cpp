#include "analysis/analysis.h"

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
    Table table = all.front().table;
    table.rowCount = 0;
    for (Part& part : all) {
        if (part.table.timeUnit != table.timeUnit && part.table.range)
            throw UsageError("one trace's clock counts ticks and another's seconds: set the clock rate (--clock-hz)");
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
    table.row = [partOf, namesSource](std::size_t row) {
        const Part& part = partOf(row);
        Cells cells = shiftedRow(part, row - part.firstRow);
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
    if (table.identity)
        table.identity = [partOf](std::size_t row) { return partOf(row).table.identity(row - partOf(row).firstRow); };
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
