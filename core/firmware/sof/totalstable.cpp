#include "analysis/events/counters.h"
#include "firmware/sof/records.h"

namespace tickscope {

namespace {

const TableColumns columns{
    {"name", {"Total of", "The core or the pipeline"}, Unit::Text, Role::Key},
    {"kind", {"Kind", "core, pipeline, or all"}, Unit::Text, Role::Key},
    {"components", {"Components", "How many it sums up"}, Unit::Count},
    {"cpu_avg_mean_mcps",
     {"Mean load (MCPS)", "The sum of its components' averages, over the time for which any ran"},
     Unit::Real,
     Role::Unmergeable},
    {"cpu_avg_max_mcps",
     {"Most load (MCPS)", "The highest sum of its components' averages"},
     Unit::Real,
     Role::Greatest},
    {"cpu_peak_max_mcps",
     {"Highest peak (MCPS)", "The highest sum of its components' peaks: the load if they all fell in one period"},
     Unit::Real,
     Role::Greatest}};

std::string_view kindName(sof::Total::Kind kind)
{
    switch (kind) {
    case sof::Total::Kind::Core:
        return "core";
    case sof::Total::Kind::Pipeline:
        return "pipeline";
    case sof::Total::Kind::All:
        break;
    }
    return "all";
}

struct Load {
    const sof::Total* total;
    CounterSummary average;
    CounterSummary peak;
};

class LoadRows : public ItemRows<Load> {
public:
    using ItemRows::ItemRows;

    Cells cells(std::size_t row) const override
    {
        const auto& [total, average, peak] = item(row);
        return {total->name,
                textCell(kindName(total->kind)),
                integerCell(total->componentCount),
                average.mean ? Cell(*average.mean) : Cell(),
                average.extremes.high,
                peak.extremes.high};
    }
    Link link(std::size_t row) const override { return {.row = item(row).total->peakRow}; }
};

Table compute(const Query& query)
{
    // A record sums up the window before it, so the first windows lie before the trace's start.
    const Trace& trace = query.trace;
    TimeRange range = query.range;
    if (range.begin <= trace.range.begin)
        range.begin = -limits::nanos;
    const auto summaryOf = [&](RowId row) { return summariseCounter(trace.rows[row], row, range); };

    const std::vector<sof::Total>& totals = trace.records<sof::Records>()->totals;
    std::vector<Load> loads;
    for (const sof::Total& total : totals) {
        const Load load{&total, summaryOf(total.averageRow), summaryOf(total.peakRow)};
        if (!load.average.extremes.empty())
            loads.push_back(load);
    }

    Table table{.columns = columns, .rows = std::make_shared<LoadRows>(std::move(loads))};
    if (!totals.empty() && totals.front().kind != sof::Total::Kind::Core)
        table.note = "For a total of each core, add a kernel log that names every component (--kmsg).";
    return table;
}

} // namespace

extern const Analysis sofTotalsAnalysis{.name = "sof-totals",
                                        .title = "Pipelines and cores",
                                        .panel = &sof::panel,
                                        .help = "the summed MCPS of each core and each pipeline",
                                        .appliesTo = sof::isSofLog,
                                        .compute = compute,
                                        .columns = columns,
                                        .assumedFormat = "sof"};

} // namespace tickscope
