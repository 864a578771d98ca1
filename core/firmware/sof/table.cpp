#include "base/text.h"
#include "firmware/sof/columns.h"
#include "firmware/sof/records.h"
#include "table/analysis.h"
#include "table/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace tickscope {

namespace {

namespace column = sof::column;

const TableColumns columns{column::id,
                           column::name,
                           {.name = "records",
                            .words = {"Records", "Its perf records, one for each window"},
                            .unit = Unit::Count,
                            .role = Role::Sum,
                            .weighsMeans = true},
                           {"first_s", {"First", "The stamp of its first record"}, Unit::Timestamp},
                           {"last_s", {"Last", "The stamp of its last record"}, Unit::Timestamp},
                           column::leastAverage,
                           column::meanAverage,
                           column::greatestAverage,
                           column::leastPeak,
                           column::meanPeak,
                           column::greatestPeak,
                           column::peakRatio,
                           column::cyclesPerChunk};

/// The extremes and the sum of some loads in MCPS.
struct Figures {
    double least = std::numeric_limits<double>::infinity();
    double greatest = 0;

    /// The sum has Kahan's correction, so that a long trace's mean is as exact as a short one's.
    double sum = 0;
    double roundingError = 0;

    void add(double value)
    {
        least = std::min(least, value);
        greatest = std::max(greatest, value);

        const double corrected = value - roundingError;
        const double total = sum + corrected;
        roundingError = (total - sum) - corrected;
        sum = total;
    }
};

/// What one component's records within a range add up to.
struct Load {
    const sof::Component* component;
    std::int64_t count = 0;
    Nanos first = 0;
    Nanos last = 0;

    /// The time of the record with the highest peak.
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

        if (load.count == 0) {
            load.first = record.time;
            load.peakTime = record.time;
        }
        if (record.peakMcps() > load.peak.greatest)
            load.peakTime = record.time;

        ++load.count;
        load.last = record.time;
        load.average.add(record.averageMcps());
        load.peak.add(record.peakMcps());
        load.cycles += record.averageCycles;
    }

    return load;
}

Cells cellsOf(const Load& load)
{
    const double meanAverage = load.average.sum / double(load.count);
    const double meanPeak = load.peak.sum / double(load.count);
    const double peakRatio =
        meanAverage == 0 ? std::numeric_limits<double>::infinity() : load.peak.greatest / meanAverage;

    // The cycles per chunk to configure for a module are 1.5 times its mean, rounded down.
    const std::int64_t cyclesPerChunk = saturate(3 * load.cycles / (2 * Wide(load.count)));

    return {
        load.component->key, load.component->name,  load.count,      load.first, load.last,          load.average.least,
        meanAverage,         load.average.greatest, load.peak.least, meanPeak,   load.peak.greatest, peakRatio,
        cyclesPerChunk};
}

/// The time that the component's record with that stamp sums up, as its rows draw it.
TimeRange windowBefore(Nanos stamp, const sof::Component& component, const Trace& trace)
{
    const auto step = trace.rows[component.peakRow].counter->at(stamp - 1);
    return {step ? step->start : stamp, stamp};
}

class LoadRows : public ItemRows<Load> {
public:
    LoadRows(std::vector<Load> items, const Trace& trace, bool hasNames)
        : ItemRows(std::move(items))
        , m_trace(trace)
        , m_hasNames(hasNames)
    {
    }

    Cells cells(std::size_t row) const override { return cellsOf(item(row)); }

    Link link(std::size_t row) const override
    {
        const Load& load = item(row);
        return {load.component->peakRow, windowBefore(load.peakTime, *load.component, m_trace)};
    }

    /// Ids are handed out anew for each run, so the names are what two runs have in common.
    bool hasIdentities() const override { return m_hasNames; }

    std::string identity(std::size_t row) const override { return item(row).component->nameOrKey(); }

private:
    const Trace& m_trace;
    bool m_hasNames;
};

/// From the range's start to the last stamp of the windows that it lies in. Unset if it lies in none.
std::optional<TimeRange> findWindowsAround(const Query& query)
{
    std::optional<TimeRange> windows;
    for (const sof::Component& component : query.trace.records<sof::Records>()->components) {
        const auto step = query.trace.rows[component.peakRow].counter->at(query.range.middle());
        if (step && step->end)
            windows = TimeRange{query.range.begin, *step->end}.united(windows.value_or(query.range));
    }
    return windows;
}

Table compute(const Query& query)
{
    const auto& components = query.trace.records<sof::Records>()->components;
    std::vector<Load> loads;
    for (const sof::Component& component : components) {
        const Load load = loadOf(component, query.range);
        if (load.count > 0)
            loads.push_back(load);
    }

    const bool hasNames = std::ranges::any_of(components, [](const sof::Component& one) { return !one.name.empty(); });
    const auto windows = loads.empty() ? findWindowsAround(query) : std::nullopt;
    Table table{.columns = columns, .rows = std::make_shared<LoadRows>(std::move(loads), query.trace, hasNames)};
    table.leadWith({column::id, column::name, column::meanAverage, column::greatestPeak, column::peakRatio,
                    column::cyclesPerChunk});

    if (components.empty()) {
        table.note = "There are no perf records: build the firmware with CONFIG_PERFORMANCE_COUNTERS.";
    } else if (windows) {
        table.note = fmt::format("The range lies inside one measuring window, whose records come at its end, by {}.",
                                 formatTime(windows->end + query.offset));
        table.wider = {*windows, "up to those records"};
    } else if (!hasNames) {
        table.note =
            "To name the components, add the kernel log: drop it on the window, use File > Add, or pass --kmsg.";
    }
    return table;
}

/// A peak is held against the mean of the whole trace, so that a selection of its window still shows it as high.
std::optional<Finding> findPeak(const sof::Component& component, const Query& query)
{
    // The cycles to configure for a module are 1.5 times its mean, so this is twice what it is given.
    constexpr double highRatio = 3;

    const sof::PerfRecord* highest = nullptr;
    for (const sof::PerfRecord& record : component.records) {
        const bool isHigher = !highest || record.peakMcps() > highest->peakMcps();
        const TimeRange window = windowBefore(record.time, component, query.trace);
        if (isHigher && (query.range.contains(record.time) || query.range.overlap(window) > 0))
            highest = &record;
    }
    if (!highest)
        return std::nullopt;

    const Load load = loadOf(component, query.trace.range);
    const double mean = load.average.sum / double(load.count);
    const double peak = highest->peakMcps();
    if (mean <= 0 || peak < highRatio * mean)
        return std::nullopt;

    const std::string& subject = component.nameOrKey();
    return Finding{.urgency = Urgency::Limit,
                   .severity = peak - mean,
                   .subject = subject,
                   .text = fmt::format("{} peaked at {:.1f} MCPS, {:.1f} times its mean load of {:.1f} MCPS.",
                                       excerpt(subject), peak, peak / mean, mean),
                   .location = Location{windowBefore(highest->time, component, query.trace), component.peakRow}};
}

std::vector<Finding> findPeaks(const Query& query)
{
    std::vector<Finding> findings;
    for (const sof::Component& component : query.trace.records<sof::Records>()->components) {
        query.progress.throwIfCancelled();
        if (auto finding = findPeak(component, query))
            findings.push_back(std::move(*finding));
    }
    return findings;
}

bool hasComponents(const Trace& trace)
{
    return sof::isSofLog(trace) && !trace.records<sof::Records>()->components.empty();
}

} // namespace

extern const Analysis sofAnalysis{.name = "sof",
                                  .title = "Components",
                                  .panel = &sof::panel,
                                  .help = "each audio component's average and peak MCPS",
                                  .appliesTo = sof::isSofLog,
                                  .compute = compute,
                                  .columns = columns,
                                  .assumedFormat = "sof"};

extern const FindingRule peakLoadRule{.kind = "peak-load",
                                      .title = "Peak load",
                                      .sought = "peaks of load",
                                      .canLook = hasComponents,
                                      .find = findPeaks,
                                      .isExpected = sof::isSofLog};

} // namespace tickscope
