#include "analysis/kernel/thresholds.h"
#include "table/statistics.h"

namespace tickscope {

using namespace kernel;

namespace {

const std::vector<TableColumn> latencyColumns{{"time_s", Unit::Timestamp},
                                              {"name", Unit::Text, Role::Key},
                                              {"cpu", Unit::Id, Role::Key},
                                              {"duration_us", Unit::Duration, Role::Greatest}};

const std::vector<TableColumn> irqColumns{{"name", Unit::Text, Role::Key},
                                          {"count", Unit::Count, Role::Sum},
                                          {"total_us", Unit::Duration, Role::Sum},
                                          {"min_us", Unit::Duration, Role::Least},
                                          {"mean_us", Unit::Duration, Role::Mean},
                                          {"p99_us", Unit::Duration, Role::Unmergeable},
                                          {"max_us", Unit::Duration, Role::Greatest},
                                          {"over_threshold", Unit::Count, Role::Sum}};

constexpr std::string_view hint = "Record irq:irq_handler_entry and _exit, irq:softirq_entry and _exit, and "
                                  "irq_vectors (x86) or ipi (ARM) to fill this table.";

struct IrqStatistics {
    const Activity* activity;
    std::string_view name;
    Summary durations;
    Cell p99;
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

    if (const auto threshold = thresholdFor(activity, query))
        statistics.overThreshold =
            integerCell(std::ranges::count_if(durations, [&](Nanos duration) { return duration > *threshold; }));
    statistics.p99 = percentile99(durations);
    return statistics;
}

Table computeIrqs(const Query& query)
{
    std::vector<IrqStatistics> all;
    for (const Activity& activity : kernelRecords(query.trace).activities) {
        if (isInterrupt(activity))
            all.push_back(statisticsOf(activity, query));
    }
    std::erase_if(all, [](const IrqStatistics& irq) { return irq.durations.count == 0; });
    std::ranges::sort(all, {}, [](const IrqStatistics& irq) { return std::pair(-irq.durations.total, irq.name); });

    Table table{.columns = irqColumns, .weight = 1};
    const auto& items = table.setItems(std::move(all), [](const IrqStatistics& irq) {
        const Summary& durations = irq.durations;
        return Cells{textCell(irq.name), durations.count, saturate(durations.total), durations.minimum(),
                     durations.mean(),   irq.p99,         durations.maximum(),       irq.overThreshold};
    });
    table.link = [&items](std::size_t row) { return Link{items[row].activity->row, items[row].longest}; };
    table.distribution = [&items, range = query.range, unit = query.trace.unit](std::size_t row, const Progress&) {
        Distribution durations{"Durations of " + std::string(items[row].name), unit};
        const Activity& activity = *items[row].activity;
        activity.forEachInterrupt(range, [&](const Interrupt& interrupt) {
            durations.samples.push_back({interrupt.duration, {interrupt.span.range(), activity.row}});
        });
        sortByTime(durations);
        return durations;
    };
    return table;
}

Table computeLatencies(const Query& query)
{
    const Trace& trace = query.trace;
    const Records& records = kernelRecords(trace);
    Table table{.columns = latencyColumns};
    const auto& items = table.setItems(findSlowInterrupts(query), [&](const Interrupt& interrupt) {
        const Span& span = interrupt.span;
        return Cells{span.start, textCell(trace.names[records.activities[span.value].name]), integerCell(span.detail),
                     interrupt.duration};
    });
    table.link = [&](std::size_t row) {
        return Link{records.activities[items[row].span.value].row, items[row].span.range()};
    };
    if (trace.unit == TimeUnit::Ticks)
        table.note = "The clock has no unit, so nothing can be held against the threshold: set its rate (--clock-hz).";
    return table;
}

} // namespace

extern const Analysis irqsAnalysis{.name = "irqs",
                                   .title = "Interrupts",
                                   .panel = "Interrupts",
                                   .help = "count and durations of each irq and softirq",
                                   .appliesTo = isKernelTrace,
                                   .hasData = hasInterrupts,
                                   .compute = computeIrqs,
                                   .columns = irqColumns,
                                   .options = {&irqThresholdOption, &softirqThresholdOption},
                                   .hint = hint};

extern const Analysis irqLatencyAnalysis{.name = "irq-latency",
                                         .title = "Latency highlights",
                                         .panel = "Interrupts",
                                         .help = "each interrupt over the threshold",
                                         .appliesTo = isKernelTrace,
                                         .hasData = hasInterrupts,
                                         .compute = computeLatencies,
                                         .columns = latencyColumns,
                                         .options = {&irqThresholdOption, &softirqThresholdOption},
                                         .hint = hint,
                                         .isList = true};

} // namespace tickscope
