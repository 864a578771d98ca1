#include "analysis/kernel/thresholds.h"

namespace tickscope {

using namespace kernel;

namespace {

const TableColumn wakerColumn{"waker", {"Woken by", "The thread or the interrupt that woke it"}, Unit::Text, Role::Key};

const TableColumns columns{
    {"time_s", {"Time", "The time of the wake event"}, Unit::Timestamp},
    wakerColumn,
    {.name = "waker_pid",
     .words = {"Waker's pid", "The id of the thread that woke it"},
     .unit = Unit::Id,
     .isNoneAtZero = true},
    {"comm", {"Thread", "The thread's last name"}, Unit::Text, Role::Key},
    pidColumn,
    {"cpu", {"CPU", "Where it then ran"}, Unit::Id},
    {"latency_us", {"Wait", "From the wake event until it ran"}, Unit::Duration, Role::Greatest},
    {"timer_late_us", {"Timer late", "How late the timer that ended its sleep fired"}, Unit::Duration, Role::Greatest},
    {"prio", {"Priority", std::string(priorityScale)}, Unit::Id}};

class WakeupRows : public ItemRows<WakeupId> {
public:
    WakeupRows(std::vector<WakeupId> items, const Trace& trace)
        : ItemRows(std::move(items))
        , m_trace(trace)
    {
    }

    Cells cells(std::size_t row) const override
    {
        const Wakeup wakeup = m_records.wakeups[item(row)];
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
        const Wakeup wakeup = m_records.wakeups[item(row)];
        return {m_records.threads[wakeup.thread].row, TimeRange{wakeup.time, wakeup.end}};
    }

    std::optional<std::string> readableText(std::size_t row, std::size_t column) const override
    {
        // A waker that has a name is shown as files have it, since its pid is in the next column.
        if (columns[column].name != wakerColumn.name || m_records.wakeups[item(row)].wakerId != none)
            return std::nullopt;
        return m_records.wakerTitle(m_records.wakeups[item(row)], m_trace.names);
    }

private:
    const Trace& m_trace;
    const Records& m_records = kernelRecords(m_trace);
};

Table compute(const Query& query)
{
    const Trace& trace = query.trace;
    const Records& records = kernelRecords(trace);
    std::vector<WakeupId> wakeups;
    const auto inRange = records.wakeupsIn(query.range);
    for (std::size_t id = inRange.first; id < inRange.last; ++id) {
        if (records.wakeups[id].outcome == Wakeup::Outcome::Ran)
            wakeups.push_back(WakeupId(id));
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
