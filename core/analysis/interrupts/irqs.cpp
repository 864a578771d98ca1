#include "analysis/kernel/thresholds.h"
#include "table/statistics.h"

namespace tickscope {

using namespace kernel;

namespace {

constexpr TablePanel panel{.id = "Interrupts", .title = "Interrupts"};

const TableColumn longestColumn{.name = "max_us",
                                .words = {"Longest run", "The longest time from entry to exit"},
                                .unit = Unit::Duration,
                                .role = Role::Greatest,
                                .isHeadline = true};
const TableColumn overThresholdColumn{
    .name = "over_threshold",
    .words = {"Over threshold", "Its runs that took longer than the threshold"},
    .unit = Unit::Count,
    .role = Role::Sum,
    .whyEmpty = "they have no threshold (give --softirq-threshold, or leave them out with where)"};

const TableColumn interruptColumn{
    "name", {"Interrupt", "The handler; on Linux also a vector, IPI or softirq"}, Unit::Text, Role::Key};

const TableColumns latencyColumns{{"time_s", {"Time", "The time of its entry"}, Unit::Timestamp},
                                  interruptColumn,
                                  {"cpu", {"CPU", "Where it ran"}, Unit::Id, Role::Key},
                                  {"duration_us", {"Duration", "From entry to exit"}, Unit::Duration, Role::Greatest}};

const TableColumns irqColumns{interruptColumn,
                              {.name = "count",
                               .words = {"Runs", "Its entries that have an exit"},
                               .unit = Unit::Count,
                               .role = Role::Sum,
                               .weighsMeans = true},
                              {.name = "total_us",
                               .words = {"Total time", "The sum of its durations"},
                               .unit = Unit::Duration,
                               .role = Role::Sum,
                               .isHeadline = true},
                              {"min_us", {"Shortest", "The shortest duration"}, Unit::Duration, Role::Least},
                              {"mean_us", {"Mean", "The mean duration"}, Unit::Duration, Role::Mean},
                              percentile99Column,
                              longestColumn,
                              overThresholdColumn,
                              medianColumn};

constexpr std::string_view hint = "Record irq:irq_handler_entry and _exit, irq:softirq_entry and _exit, and "
                                  "irq_vectors (x86) or ipi (ARM) to fill this table.";

struct IrqStatistics {
    const Activity* activity;
    std::string_view name;
    Summary durations;
    Percentiles percentiles;
    Cell overThreshold;
    TimeRange longest;
};

IrqStatistics statisticsOf(const Activity& activity, const Query& query)
{
    IrqStatistics statistics{&activity, query.trace.names[activity.name]};
    std::vector<Nanos> durations;
    query.progress.throwIfCancelled();
    activity.forEachInterrupt(query.range, [&](const Interrupt& interrupt) {
        if (interrupt.duration > statistics.durations.greatest)
            statistics.longest = interrupt.span.range();
        statistics.durations.add(interrupt.duration);
        durations.push_back(interrupt.duration);
    });

    if (const auto threshold = thresholdFor(activity, query)) {
        const auto isOver = [&](Nanos duration) { return duration > *threshold; };
        statistics.overThreshold = integerCell(std::ranges::count_if(durations, isOver));
    }
    statistics.percentiles = percentilesOf(durations);
    return statistics;
}

class IrqRows : public ItemRows<IrqStatistics> {
public:
    IrqRows(std::vector<IrqStatistics> items, TimeRange range, TimeUnit unit)
        : ItemRows(std::move(items))
        , m_range(range)
        , m_unit(unit)
    {
    }

    Cells cells(std::size_t row) const override
    {
        const IrqStatistics& irq = item(row);
        const Summary& durations = irq.durations;
        return {textCell(irq.name),  durations.count,   saturate(durations.total),
                durations.minimum(), durations.mean(),  integerCell(irq.percentiles.p99),
                durations.maximum(), irq.overThreshold, integerCell(irq.percentiles.median)};
    }

    Link link(std::size_t row) const override { return {item(row).activity->row, item(row).longest}; }
    bool hasDistributions() const override { return true; }

    Distribution distribution(std::size_t row, const Progress&) const override
    {
        const Activity& activity = *item(row).activity;
        Distribution durations{"Durations of " + std::string(item(row).name), {m_unit}};
        durations.subject = item(row).name;
        activity.forEachInterrupt(m_range, [&](const Interrupt& interrupt) {
            durations.samples.push_back({interrupt.duration, {interrupt.span.range(), activity.row}});
        });
        sortByTime(durations);
        return durations;
    }

private:
    TimeRange m_range;
    TimeUnit m_unit;
};

Table computeIrqs(const Query& query)
{
    std::vector<IrqStatistics> all;
    for (const Activity& activity : kernelRecords(query.trace).activities) {
        if (isInterrupt(activity))
            all.push_back(statisticsOf(activity, query));
    }
    std::erase_if(all, [](const IrqStatistics& irq) { return irq.durations.count == 0; });
    std::ranges::sort(all, {}, [](const IrqStatistics& irq) { return std::pair(-irq.durations.total, irq.name); });

    Table table{.columns = irqColumns,
                .rows = std::make_shared<IrqRows>(std::move(all), query.range, query.trace.unit)};
    table.layout.worstCase = table.indexOf(longestColumn);
    return table;
}

class SlowInterruptRows : public ItemRows<Interrupt> {
public:
    SlowInterruptRows(std::vector<Interrupt> items, const Trace& trace)
        : ItemRows(std::move(items))
        , m_trace(trace)
    {
    }

    Cells cells(std::size_t row) const override
    {
        const auto& [span, duration] = item(row);
        const Activity& activity = kernelRecords(m_trace).activities[span.activity];
        return {span.start, textCell(m_trace.names[activity.name]), integerCell(span.cpu), duration};
    }

    Link link(std::size_t row) const override
    {
        const ActivitySpan& span = item(row).span;
        return {kernelRecords(m_trace).activities[span.activity].row, span.range()};
    }

private:
    const Trace& m_trace;
};

Table computeLatencies(const Query& query)
{
    const Trace& trace = query.trace;
    Table table{.columns = latencyColumns,
                .rows = std::make_shared<SlowInterruptRows>(findSlowInterrupts(query), trace)};
    if (trace.unit == TimeUnit::Ticks)
        table.note = "The clock has no unit, so nothing can be held against the threshold: set its rate (--clock-hz).";
    return table;
}

} // namespace

extern const Analysis irqsAnalysis{.name = "irqs",
                                   .title = "Interrupts",
                                   .panel = &panel,
                                   .help = "count and durations of each irq and softirq",
                                   .appliesTo = isKernelTrace,
                                   .hasData = hasInterrupts,
                                   .compute = computeIrqs,
                                   .columns = irqColumns,
                                   .options = {&irqThresholdOption, &softirqThresholdOption},
                                   .hint = hint,
                                   .doubtedBy = Loss::Of::Interrupts};

extern const Analysis irqLatencyAnalysis{.name = "irq-latency",
                                         .title = "Latency highlights",
                                         .panel = &panel,
                                         .help = "each interrupt over the threshold",
                                         .appliesTo = isKernelTrace,
                                         .hasData = hasInterrupts,
                                         .compute = computeLatencies,
                                         .columns = latencyColumns,
                                         .options = {&irqThresholdOption, &softirqThresholdOption},
                                         .hint = hint,
                                         .isList = true,
                                         .doubtedBy = Loss::Of::Interrupts};

} // namespace tickscope
