#include "analysis/kernel/common.h"
#include "analysis/kernel/thresholds.h"
#include "table/statistics.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

namespace tickscope {

using namespace kernel;

namespace {

const TableColumn longestColumn{.name = "max_us",
                                .words = {"Worst delay", "The greatest timer lateness plus wait"},
                                .unit = Unit::Duration,
                                .role = Role::Greatest,
                                .isHeadline = true};
const TableColumns columns{
    {"comm", {"Thread", "The thread's last name"}, Unit::Text, Role::Key},
    pidColumn,
    {"prio", {"Priority", fmt::format("At its worst wakeup. {}", priorityScale)}, Unit::Id},
    {.name = "count",
     .words = {"Wakeups", "Its wakeups that ended in a run"},
     .unit = Unit::Count,
     .role = Role::Sum,
     .weighsMeans = true},
    {"mean_us", {"Mean delay", "The mean of timer lateness plus wait"}, Unit::Duration, Role::Mean},
    percentile99Column,
    longestColumn,
    {"worst_s", {"Worst at", "The time of the worst wakeup"}, Unit::Timestamp},
    medianColumn};

struct ThreadLatency {
    ThreadId thread = none;
    Summary delays;
    Percentiles percentiles;

    /// The longest delay, with the time of its wakeup and the priority that the thread had then.
    TimeRange worst;
    Nanos worstWakeup = 0;
    int priority = 0;
};

std::vector<ThreadLatency> findLatencies(const Query& query)
{
    const Records& records = kernelRecords(query.trace);
    std::vector<ThreadLatency> threads(records.threads.size());
    std::vector<std::vector<Nanos>> delays(threads.size());
    for (const Wakeup& wakeup : records.wakeupsIn(query.range)) {
        query.progress.throwIfCancelled();
        const auto delay = sufferedDelay(wakeup);
        if (!delay)
            continue;
        ThreadLatency& latency = threads[wakeup.thread];
        if (delay->length() > latency.delays.greatest) {
            latency.thread = wakeup.thread;
            latency.worst = *delay;
            latency.worstWakeup = wakeup.time;
            latency.priority = wakeup.priority;
        }
        latency.delays.add(delay->length());
        delays[wakeup.thread].push_back(delay->length());
    }

    std::erase_if(threads, [](const ThreadLatency& latency) { return latency.thread == none; });
    for (ThreadLatency& latency : threads)
        latency.percentiles = percentilesOf(delays[latency.thread]);
    std::ranges::stable_sort(threads, std::greater(),
                             [](const ThreadLatency& latency) { return latency.delays.greatest; });
    return threads;
}

class LatencyRows : public ItemRows<ThreadLatency> {
public:
    LatencyRows(std::vector<ThreadLatency> items, const Trace& trace, TimeRange range)
        : ItemRows(std::move(items))
        , m_trace(trace)
        , m_range(range)
    {
    }

    Cells cells(std::size_t row) const override
    {
        const ThreadLatency& latency = item(row);
        const Thread& thread = threadOf(row);
        return {textCell(m_trace.names[thread.name]),
                integerCell(thread.pid),
                priorityCell(latency.priority),
                latency.delays.count,
                latency.delays.mean(),
                integerCell(latency.percentiles.p99),
                latency.delays.maximum(),
                latency.worstWakeup,
                integerCell(latency.percentiles.median)};
    }

    Link link(std::size_t row) const override { return {threadOf(row).row, item(row).worst}; }
    bool hasDistributions() const override { return true; }

    Distribution distribution(std::size_t row, const Progress&) const override
    {
        const Records& records = kernelRecords(m_trace);
        const Thread& thread = threadOf(row);
        Distribution delays{fmt::format("{} of {}", isOfRtos(m_trace) ? "Waits" : "Timer lateness plus wait",
                                        thread.title(m_trace.names)),
                            {m_trace.unit}};
        for (const Wait& wait : thread.waits.beginningIn(m_range)) {
            const auto wakeup = records.wakeupOf(wait);
            if (!wakeup)
                continue;
            if (const auto delay = sufferedDelay(*wakeup))
                delays.samples.push_back({delay->length(), {*delay, thread.row}});
        }
        sortByTime(delays);
        return delays;
    }

private:
    const Thread& threadOf(std::size_t row) const { return kernelRecords(m_trace).threads[item(row).thread]; }

    const Trace& m_trace;
    TimeRange m_range;
};

Table compute(const Query& query)
{
    Table table{.columns = columns,
                .rows = std::make_shared<LatencyRows>(findLatencies(query), query.trace, query.range)};
    table.layout.worstCase = table.indexOf(longestColumn);

    const auto hasLateness = [](const Wakeup& wakeup) { return wakeup.timerLateness >= 0; };
    if (table.rowCount() > 0 && std::ranges::none_of(kernelRecords(query.trace).wakeups, hasLateness))
        table.note = linuxAdvice(
            query.trace,
            "Timer lateness is unknown: record timer:hrtimer_start and timer:hrtimer_expire_entry to include it.");
    return table;
}

} // namespace

extern const Analysis wakeupLatencyAnalysis{.name = "wakeup-latency",
                                            .title = "Latency by thread",
                                            .panel = &wakeupsPanel,
                                            .help = "each thread's timer lateness plus wait",
                                            .appliesTo = isKernelTrace,
                                            .hasData = hasWakeups,
                                            .compute = compute,
                                            .columns = columns,
                                            .options = {&wakeupThresholdOption},
                                            .hint = wakeupHint};

} // namespace tickscope
