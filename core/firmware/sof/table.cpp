#include "firmware/sof/records.h"
#include "table/analysis.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

namespace tickscope {

namespace {

const std::vector<TableColumn> columns{{"comp_id", Unit::Text, Role::Key},
                                       {"comp_name"},
                                       {"records", Unit::Count, Role::Sum},
                                       {"first_s", Unit::Timestamp},
                                       {"last_s", Unit::Timestamp},
                                       {"cpu_avg_min_mcps", Unit::Real, Role::Least},
                                       {"cpu_avg_mean_mcps", Unit::Real, Role::Mean},
                                       {"cpu_avg_max_mcps", Unit::Real, Role::Greatest},
                                       {"cpu_peak_min_mcps", Unit::Real, Role::Least},
                                       {"cpu_peak_mean_mcps", Unit::Real, Role::Mean},
                                       {"cpu_peak_max_mcps", Unit::Real, Role::Greatest},
                                       {"peak_to_avg_ratio", Unit::Real, Role::Unmergeable},
                                       {"module_cpc_cycles", Unit::Count, Role::Unmergeable}};

struct Figures {
    double least = std::numeric_limits<double>::infinity();
    double greatest = 0;
    /// With Kahan's correction, so that a long trace's mean is as exact as a short one's.
    double sum = 0;
    double lost = 0;

    void add(double value)
    {
        least = std::min(least, value);
        greatest = std::max(greatest, value);
        const double corrected = value - lost;
        const double total = sum + corrected;
        lost = (total - sum) - corrected;
        sum = total;
    }
};

struct Load {
    const sof::Component* component;
    std::int64_t count = 0;
    Nanos first = 0;
    Nanos last = 0;
    /// The record with the highest peak.
    Nanos peakTime = 0;
    Figures average;
    Figures peak;
    Wide cycles = 0;
};

Load loadOf(const sof::Component& component, TimeRange range)
{
    Load load{&component};
    for (const sof::PerfRecord& record : component.records) {
        if (!range.contains(record.time))
            continue;
        if (load.count++ == 0)
            load.first = load.peakTime = record.time;
        if (record.peakMcps() > load.peak.greatest)
            load.peakTime = record.time;
        load.last = record.time;
        load.average.add(record.averageMcps());
        load.peak.add(record.peakMcps());
        load.cycles += record.averageCycles;
    }

    return load;
}

Cells cellsOf(const Load& load)
{
    const double mean = load.average.sum / double(load.count);
    return {load.component->key,
            load.component->name,
            load.count,
            load.first,
            load.last,
            load.average.least,
            mean,
            load.average.greatest,
            load.peak.least,
            load.peak.sum / double(load.count),
            load.peak.greatest,
            mean == 0 ? std::numeric_limits<double>::infinity() : load.peak.greatest / mean,
            saturate(3 * load.cycles / (2 * Wide(load.count)))};
}

Table compute(const Query& query)
{
    const auto& components = query.trace.records<sof::Records>()->components;
    std::vector<Load> loads;
    for (const sof::Component& component : components) {
        if (const Load load = loadOf(component, query.range); load.count > 0)
            loads.push_back(load);
    }

    Table table{.columns = columns, .weight = 2};
    const auto& items = table.setItems(std::move(loads), cellsOf);
    table.leadingColumns = {0, 1, 6, 10, 11, 12};
    table.link = [&items, &trace = query.trace](std::size_t row) {
        // The row of peaks follows that of averages, and a record's step ends at its stamp.
        const RowId peaks = items[row].component->row + 1;
        const Nanos end = items[row].peakTime;
        const CounterTrack::Point* step = trace.rows[peaks].counter->at(end - 1);
        return Link{peaks, TimeRange{step ? step->time : end, end}};
    };

    // Ids are handed out anew for each run, so the names are what two runs have in common.
    const bool hasNames = std::ranges::any_of(components, [](const sof::Component& one) { return !one.name.empty(); });
    if (hasNames) {
        table.identity = [&items](std::size_t row) {
            const sof::Component& component = *items[row].component;
            return component.name.empty() ? component.key : component.name;
        };
    }
    if (components.empty())
        table.note = "There are no perf records: build the firmware with CONFIG_PERFORMANCE_COUNTERS.";
    else if (!hasNames)
        table.note =
            "To name the components, add the kernel log: drop it on the window, use File > Add, or pass --kmsg.";
    return table;
}

} // namespace

extern const Analysis sofAnalysis{
    .name = "sof",
    .title = "Components",
    .panel = "Components",
    .help = "each audio component's average and peak MCPS",
    .appliesTo = [](const Trace& trace) { return trace.records<sof::Records>() != nullptr; },
    .compute = compute,
    .columns = columns,
    .assumedFormat = "sof"};

} // namespace tickscope
