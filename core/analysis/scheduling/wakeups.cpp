#include "analysis/kernel/thresholds.h"

namespace tickscope {

using namespace kernel;

namespace {

const std::vector<TableColumn> columns{{"time_s", Unit::Timestamp},
                                       {"waker", Unit::Text, Role::Key},
                                       {"waker_pid", Unit::Id},
                                       {"comm", Unit::Text, Role::Key},
                                       {"pid", Unit::Id},
                                       {"cpu", Unit::Id},
                                       {"latency_us", Unit::Duration, Role::Greatest},
                                       {"timer_late_us", Unit::Duration, Role::Greatest},
                                       {"prio", Unit::Id}};

Table compute(const Query& query)
{
    const Trace& trace = query.trace;
    const Records& records = kernelRecords(trace);
    std::vector<const Wakeup*> wakeups;
    for (const Wakeup& wakeup : records.wakeupsIn(query.range)) {
        if (wakeup.outcome == Wakeup::Outcome::Ran)
            wakeups.push_back(&wakeup);
    }
    Table table{.columns = columns};
    const auto& items = table.setItems(std::move(wakeups), [&](const Wakeup* wakeup) {
        const Thread& thread = records.threads[wakeup->thread];

        return Cells{wakeup->time,
                     textCell(records.wakerName(*wakeup, trace.names)),
                     integerCell(records.wakerPid(*wakeup)),
                     textCell(trace.names[thread.name]),
                     integerCell(thread.pid),
                     integerCell(wakeup->cpu),
                     wakeup->end - wakeup->time,
                     wakeup->timerLateness >= 0 ? integerCell(wakeup->timerLateness) : Cell(),
                     priorityCell(wakeup->priority)};
    });
    table.link = [&](std::size_t row) {
        return Link{records.threads[items[row]->thread].row, TimeRange{items[row]->time, items[row]->end}};
    };
    return table;
}

} // namespace

extern const Analysis wakeupsAnalysis{.name = "wakeups",
                                      .title = "Each wakeup",
                                      .panel = "Wakeups",
                                      .help = "each wakeup, its waker, and how long the thread then waited",
                                      .appliesTo = isKernelTrace,
                                      .hasData = hasWakeups,
                                      .compute = compute,
                                      .columns = columns,
                                      .options = {&wakeupThresholdOption},
                                      .hint = wakeupHint,
                                      .isList = true};

} // namespace tickscope
