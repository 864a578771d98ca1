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

const std::vector<TableColumn> columns{{"comm", Unit::Text, Role::Key},
                                       {"pid", Unit::Id},
                                       {"prio", Unit::Id},
                                       {"count", Unit::Count, Role::Sum},
                                       {"mean_us", Unit::Duration, Role::Mean},
                                       {"p99_us", Unit::Duration, Role::Unmergeable},
                                       {"max_us", Unit::Duration, Role::Greatest},
                                       {"worst_s", Unit::Timestamp}};

struct ThreadLatency {
    ThreadId thread = none;
    Summary delays;
    Cell p99;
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
        if (delay->length() > latency.delays.greatest)
            latency = {wakeup.thread, latency.delays, {}, *delay, wakeup.time, wakeup.priority};
        latency.delays.add(delay->length());
        delays[wakeup.thread].push_back(delay->length());
    }

    std::erase_if(threads, [](const ThreadLatency& latency) { return latency.thread == none; });
    for (ThreadLatency& latency : threads)
        latency.p99 = percentile99(delays[latency.thread]);
    std::ranges::stable_sort(threads, std::greater(),
                             [](const ThreadLatency& latency) { return latency.delays.greatest; });
    return threads;
}

Table compute(const Query& query)
{
    const Trace& trace = query.trace;
    const Records& records = kernelRecords(trace);
    Table table{.columns = columns, .weight = 3};
    const auto& items = table.setItems(findLatencies(query), [&](const ThreadLatency& latency) {
        const Thread& thread = records.threads[latency.thread];
        return Cells{textCell(trace.names[thread.name]),
                     integerCell(thread.pid),
                     priorityCell(latency.priority),
                     latency.delays.count,
                     latency.delays.mean(),
                     latency.p99,
                     latency.delays.maximum(),
                     latency.worstWakeup};
    });
    table.link = [&](std::size_t row) { return Link{records.threads[items[row].thread].row, items[row].worst}; };
    table.distribution = [&, range = query.range](std::size_t row, const Progress&) {
        const Thread& thread = records.threads[items[row].thread];
        Distribution delays{fmt::format("Timer lateness plus wait of {}:{}", trace.names[thread.name], thread.pid),
                            trace.unit};
        for (const Span& wait : thread.waits.beginningIn(range)) {
            if (const auto delay = wait.value == none ? std::nullopt : sufferedDelay(records.wakeups[wait.value]))
                delays.samples.push_back({delay->length(), {*delay, thread.row}});
        }
        sortByTime(delays);

        return delays;
    };

    if (!items.empty()
        && std::ranges::none_of(records.wakeups, [](const Wakeup& wakeup) { return wakeup.timerLateness >= 0; }))
        table.note =
            "Timer lateness is unknown: record timer:hrtimer_start and timer:hrtimer_expire_entry to include it.";
    return table;
}

} // namespace

extern const Analysis wakeupLatencyAnalysis{.name = "wakeup-latency",
                                            .title = "Latency by thread",
                                            .panel = "Wakeups",
                                            .help = "each thread's timer lateness plus wait",
                                            .appliesTo = isKernelTrace,
                                            .hasData = hasWakeups,
                                            .compute = compute,
                                            .columns = columns,
                                            .options = {&wakeupThresholdOption},
                                            .hint = wakeupHint};

} // namespace tickscope
