#include "analysis/kernel/thresholds.h"

namespace tickscope {

using namespace kernel;

namespace {

const TableColumns columns{{"time_s", Unit::Timestamp},
                           {"waker", Unit::Text, Role::Key},
                           {"waker_pid", Unit::Id},
                           {"comm", Unit::Text, Role::Key},
                           pidColumn,
                           {"cpu", Unit::Id},
                           {"latency_us", Unit::Duration, Role::Greatest},
                           {"timer_late_us", Unit::Duration, Role::Greatest},
                           {"prio", Unit::Id}};

class WakeupRows : public ItemRows<const Wakeup*> {
public:
    WakeupRows(std::vector<const Wakeup*> items, const Trace& trace)
        : ItemRows(std::move(items))
        , m_trace(trace)
    {
    }

    Cells cells(std::size_t row) const override
    {
        const Wakeup& wakeup = *item(row);
        const Thread& thread = m_records.threads[wakeup.thread];
        const Cell timerLateness = wakeup.timerLateness >= 0 ? integerCell(wakeup.timerLateness) : Cell();
        return {wakeup.time,
                textCell(m_records.wakerName(wakeup, m_trace.names)),
                integerCell(m_records.wakerPid(wakeup)),
                textCell(m_trace.names[thread.name]),
                integerCell(thread.pid),
                integerCell(wakeup.cpu),
                wakeup.end - wakeup.time,
                timerLateness,
                priorityCell(wakeup.priority)};
    }

    Link link(std::size_t row) const override
    {
        const Wakeup& wakeup = *item(row);
        return {m_records.threads[wakeup.thread].row, TimeRange{wakeup.time, wakeup.end}};
    }

private:
    const Trace& m_trace;
    const Records& m_records = kernelRecords(m_trace);
};

Table compute(const Query& query)
{
    const Trace& trace = query.trace;
    const Records& records = kernelRecords(trace);
    std::vector<const Wakeup*> wakeups;
    for (const Wakeup& wakeup : records.wakeupsIn(query.range)) {
        if (wakeup.outcome == Wakeup::Outcome::Ran)
            wakeups.push_back(&wakeup);
    }
    return {.columns = columns, .rows = std::make_shared<WakeupRows>(std::move(wakeups), trace)};
}

} // namespace

extern const Analysis wakeupsAnalysis{.name = "wakeups",
                                      .title = "Each wakeup",
                                      .panel = &wakeupsPanel,
                                      .help = "each wakeup, its waker, and how long the thread then waited",
                                      .appliesTo = isKernelTrace,
                                      .hasData = hasWakeups,
                                      .compute = compute,
                                      .columns = columns,
                                      .options = {&wakeupThresholdOption},
                                      .hint = wakeupHint,
                                      .isList = true};

} // namespace tickscope
