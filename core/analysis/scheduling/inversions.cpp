#include "analysis/kernel/common.h"
#include "analysis/scheduling/invertedwaits.h"
#include "analysis/scheduling/priorities.h"
#include "base/sorting.h"

#include <vector>

namespace tickscope {

using namespace kernel;

namespace {

const TableColumns columns{
    {"time_s", {"Time", "When the wait began"}, Unit::Timestamp},
    {"comm", {"Thread", "The real-time thread that waited"}, Unit::Text, Role::Key},
    pidColumn,
    {"prio", {"Priority", std::string(priorityScale)}, Unit::Id},
    {"cpu", {"CPU", "The CPU that it waited for"}, Unit::Id},
    {"wait_us", {"Wait", "The whole wait"}, Unit::Duration, Role::Greatest},
    {"behind_us", {"Inverted", "The part in which a less urgent thread had the CPU"}, Unit::Duration, Role::Greatest},
    {"holder", {"Behind", "The less urgent thread that had most of it"}, Unit::Text, Role::Key},
    {"holder_pid", {"Its pid", "The id of that thread"}, Unit::Id},
    {"holder_prio", {"Its priority", "The priority of that thread"}, Unit::Id}};

class InversionRows : public ItemRows<InvertedWait> {
public:
    InversionRows(std::vector<InvertedWait> items, const NameTable& names)
        : ItemRows(std::move(items))
        , m_names(names)
    {
    }

    Cells cells(std::size_t row) const override
    {
        const auto& [thread, wait, inversion] = item(row);
        const Thread& holder = *inversion.holder;
        return {wait.start,
                textCell(m_names[thread->name]),
                integerCell(thread->pid),
                integerCell(inversion.waiterPriority),
                integerCell(inversion.cpu),
                wait.duration(),
                inversion.time,
                textCell(m_names[holder.name]),
                integerCell(holder.pid),
                integerCell(inversion.holderPriority)};
    }

    Link link(std::size_t row) const override { return {item(row).thread->row, item(row).wait.range()}; }

private:
    const NameTable& m_names;
};

Table compute(const Query& query)
{
    const Trace& trace = query.trace;
    const Records& records = kernelRecords(trace);
    auto inversions = findInvertedWaits(query, [&](const Wait& wait) { return query.range.contains(wait.start); });
    sortStably(inversions, [](const InvertedWait& item) { return -item.inversion.time; });

    Table table{.columns = columns, .rows = std::make_shared<InversionRows>(std::move(inversions), trace.names)};
    if (table.rowCount() == 0 && records.hasSwitches && !knowsPriorities(records))
        table.note = "The recording does not say which is the more urgent, so it can show no inversion.";
    else if (table.rowCount() == 0 && records.hasSwitches)
        table.note = records.profile->inOwnWords("No real-time thread waited while a less urgent one had its CPU.");
    return table;
}

} // namespace

extern const Analysis inversionsAnalysis{.name = "inversions",
                                         .title = "Priority inversions",
                                         .panel = &wakeupsPanel,
                                         .help = "each wait of a real-time thread behind a less urgent one",
                                         .appliesTo = isKernelTrace,
                                         .hasData = hasWakeups,
                                         .compute = compute,
                                         .columns = columns,
                                         .hint = wakeupHint,
                                         .isList = true,
                                         .doubtedBy = Loss::Of::Waits};

} // namespace tickscope
