#include "analysis/events/counters.h"

#include "analysis/events/countersteps.h"

#include <algorithm>

namespace tickscope {

namespace {

constexpr TablePanel panel{.id = "Counters", .title = "Counters"};

const TableColumns columns{
    {"name", {"Counter", "The name of its row"}, Unit::Text, Role::Key},
    {"pid", {"Pid", "The process that it belongs to"}, Unit::Id},
    {.name = "samples",
     .words = {"Samples", "The values that were logged in the range"},
     .unit = Unit::Count,
     .role = Role::Sum},
    {"min", {"Least", "The least value that it had in the range"}, Unit::Real, Role::Least},
    {"mean", {"Mean", "Its mean over the time for which it had a value"}, Unit::Real, Role::Unmergeable},
    {"max", {"Greatest", "The greatest value that it had in the range"}, Unit::Real, Role::Greatest}};

class CounterRows : public ItemRows<CounterSummary> {
public:
    CounterRows(std::vector<CounterSummary> items, const Trace& trace)
        : ItemRows(std::move(items))
        , m_trace(trace)
    {
    }

    Cells cells(std::size_t row) const override
    {
        const CounterSummary& summary = item(row);
        const Row& own = m_trace.rows[summary.row];
        return {own.name,
                integerCell(own.pid),
                summary.samples,
                summary.extremes.low,
                summary.mean ? Cell(*summary.mean) : Cell(),
                summary.extremes.high};
    }

    Link link(std::size_t row) const override { return {.row = item(row).row}; }

    /// Each counter has a unit of its own.
    std::optional<std::string> readableText(std::size_t row, std::size_t column) const override
    {
        const Cell cell = cells(row)[column];
        const auto* value = std::get_if<double>(&cell);
        return value ? std::optional(formatValue(*value, m_trace.rows[item(row).row].unit)) : std::nullopt;
    }

private:
    const Trace& m_trace;
};

Table compute(const Query& query)
{
    std::vector<CounterSummary> summaries;
    for (RowId id = 0; id < query.trace.rows.size(); ++id) {
        query.progress.throwIfCancelled();
        if (!query.trace.rows[id].counter)
            continue;
        if (const CounterSummary summary = summariseCounter(query.trace.rows[id], id, query.range);
            !summary.extremes.empty())
            summaries.push_back(summary);
    }
    return {.columns = columns, .rows = std::make_shared<CounterRows>(std::move(summaries), query.trace)};
}

/// Frequencies and firmware's loads have better tables of their own, so they alone do not bring the panel up.
bool hasData(const Trace& trace)
{
    return std::ranges::any_of(
        trace.rows, [](const Row& row) { return row.kind == rowkind::counter && row.unit != ValueUnit::Mcps; });
}

} // namespace

CounterSummary summariseCounter(const Row& row, RowId id, TimeRange range)
{
    CounterSummary summary{id};
    Number area = 0;
    Nanos known = 0;

    forEachCounterStep(*row.counter, range, range.end, [&](double value, TimeRange lasting) {
        const Nanos held = range.overlap(lasting);
        const bool isLoggedInRange = range.contains(row.looksBack ? lasting.end : lasting.begin);
        if (isLoggedInRange)
            ++summary.samples;
        if (isLoggedInRange || held > 0)
            summary.extremes.include({value, value});
        area += Number(value) * Number(held);
        known += held;
    });

    if (known > 0)
        summary.mean = double(area / Number(known));
    return summary;
}

extern const Analysis countersAnalysis{.name = "counters",
                                       .title = "Counters",
                                       .panel = &panel,
                                       .help = "each counter's least, mean and greatest value",
                                       .appliesTo = [](const Trace&) { return true; },
                                       .hasData = hasData,
                                       .compute = compute,
                                       .columns = columns};

} // namespace tickscope
