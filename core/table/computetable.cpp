#include "base/errors.h"
#include "model/kernel/records.h"
#include "table/analysis.h"
#include "table/joinedrows.h"

#include <fmt/format.h>

#include <algorithm>
#include <exception>

namespace tickscope {

namespace {

void explainEmptiness(Table& table, const Analysis& analysis, const Trace& trace)
{
    // A hint says which of Linux's events to record.
    const bool canUseHint = kernel::profileOf(trace).hasTracepoints || analysis.hint.empty();
    if (table.rowCount() == 0 && table.note.empty() && !analysis.isOfferedFor(trace))
        table.note = canUseHint ? analysis.hint : "The recording has none of the events that fill this table.";

    // To record more events would not help a trace that has advice of its own.
    const bool mayAskForEvents = !table.note.empty() && !analysis.hint.empty();
    if (mayAskForEvents && !trace.advice.empty())
        table.note = trace.advice;
}

void putInWordsOf(const kernel::Profile& profile, TableColumns& columns)
{
    for (TableColumn& column : columns) {
        column.words.title = profile.inOwnWords(column.words.title);
        column.words.definition = profile.inOwnWords(column.words.definition);
        if (profile.hasAddresses && column.isPid() && column.unit == Unit::Id)
            column.unit = Unit::Address;
    }
}

Table computeForOne(const Analysis& analysis, const Query& query)
{
    const Trace& trace = query.trace;
    Table table = analysis.compute(query);
    table.name = analysis.name;
    table.timeUnit = trace.unit;
    table.trace = trace.shared_from_this();
    explainEmptiness(table, analysis, trace);
    putInWordsOf(kernel::profileOf(trace), table.columns);
    if (std::ranges::count(table.columns, Unit::Duration, &TableColumn::unit) > 0)
        table.caveat = clockCaveat(trace);

    if (analysis.followsRange && !table.range)
        table.range = query.range;
    if (table.range)
        table.range = table.range->shifted(query.offset);
    if (table.wider)
        table.wider->range = table.wider->range.shifted(query.offset);
    // The range between two times that were only reconstructed has no length to take a rate of.
    if (!trace.hasStamps)
        table.range.reset();
    return table;
}

/// The traces that have data for the table. If none has, the first that it applies to gives the empty table.
std::vector<std::size_t> chooseTraces(const Analysis& analysis, std::span<const PlacedTrace> traces)
{
    const bool anyHasData = analysis.isOfferedForAny(traces);
    std::vector<std::size_t> chosen;
    for (std::size_t index = 0; index < traces.size(); ++index) {
        const Trace& trace = *traces[index].trace;
        if (anyHasData && analysis.isOfferedFor(trace))
            chosen.push_back(index);
        if (!anyHasData && analysis.appliesTo(trace))
            return {index};
    }
    return chosen;
}

Table join(std::vector<TablePart> parts, bool namesSource)
{
    // A kind of trace can add columns of its own, which come last, and which the others leave empty.
    // Linux's headings fit an RTOS's rows better than the other way round.
    const auto fitnessOf = [](const TablePart& part) {
        return std::pair(part.table.columns.size(), kernel::profileOf(*part.table.trace).hasTracepoints);
    };
    Table table = std::ranges::max_element(parts, {}, fitnessOf)->table;
    for (const TablePart& part : parts) {
        if (part.table.timeUnit != table.timeUnit && part.table.range)
            throw UsageError("one trace's clock counts ticks and another's seconds: set the clock rate (--clock-hz)");
        if (!part.table.caveat.empty())
            table.caveat = part.table.caveat;
        if (part.table.layout.unusedColumn != table.layout.unusedColumn)
            table.layout.unusedColumn.reset();
        if (table.range && part.table.range)
            table.range = table.range->united(*part.table.range);
    }

    table.rows = std::make_shared<JoinedRows>(std::move(parts), table.columns.size(), namesSource);
    if (namesSource)
        table.columns.push_back(sourceColumn);
    return table;
}

} // namespace

bool Analysis::appliesToAny(std::span<const PlacedTrace> traces) const
{
    return std::ranges::any_of(traces, [this](const PlacedTrace& placed) { return appliesTo(*placed.trace); });
}

bool Analysis::isOfferedForAny(std::span<const PlacedTrace> traces) const
{
    return std::ranges::any_of(traces, [this](const PlacedTrace& placed) { return isOfferedFor(*placed.trace); });
}

Table computeTable(const Analysis& analysis, const TraceScope& scope, const Options& options, const Progress& progress)
{
    if (analysis.computeForAll)
        return analysis.computeForAll(scope, options, progress);

    std::vector<TablePart> parts;
    std::exception_ptr refusal;
    for (const std::size_t index : chooseTraces(analysis, scope.traces)) {
        const PlacedTrace& placed = scope.traces[index];
        const Query query{*placed.trace, placed.ownRange(scope.range), options, progress, placed.offset};
        try {
            parts.push_back({computeForOne(analysis, query), index, placed.offset, sourceName(placed, scope.traces)});
        } catch (const UsageError&) {
            // A table without a panel is about one thread, moment or event, which need be in only one of the traces.
            if (analysis.panel)
                throw;
            refusal = std::current_exception();
        }
    }

    if (parts.empty() && refusal)
        std::rethrow_exception(refusal);
    if (parts.empty())
        throw UsageError(fmt::format("this kind of trace has no table '{}'", analysis.name));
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

} // namespace tickscope
