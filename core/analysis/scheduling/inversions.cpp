#include "analysis/kernel/common.h"
#include "analysis/scheduling/priorities.h"

#include <algorithm>
#include <functional>
#include <vector>

namespace tickscope {

using namespace kernel;

namespace {

const std::vector<TableColumn> columns{{"time_s", Unit::Timestamp},
                                       {"comm", Unit::Text, Role::Key},
                                       {"pid", Unit::Id},
                                       {"prio", Unit::Id},
                                       {"cpu", Unit::Id},
                                       {"wait_us", Unit::Duration, Role::Greatest},
                                       {"behind_us", Unit::Duration, Role::Greatest},
                                       {"holder", Unit::Text, Role::Key},
                                       {"holder_pid", Unit::Id},
                                       {"holder_prio", Unit::Id}};

struct InvertedWait {
    const Thread* thread;
    const Span* wait;
    Inversion inversion;
};

Table compute(const Query& query)
{
    const Trace& trace = query.trace;
    const Records& records = kernelRecords(trace);
    std::vector<InvertedWait> inversions;
    for (const Thread& thread : records.threads) {
        query.progress.throwIfCancelled();
        for (const Span& wait : thread.waits.beginningIn(query.range)) {
            if (const auto inversion = inversionIn(records, thread, wait))
                inversions.push_back({&thread, &wait, *inversion});
        }
    }
    std::ranges::stable_sort(inversions, std::greater(), [](const InvertedWait& item) { return item.inversion.time; });

    Table table{.columns = columns};
    const auto& items = table.setItems(std::move(inversions), [&](const InvertedWait& item) {
        const Thread& holder = *item.inversion.holder;
        return Cells{item.wait->start,
                     textCell(trace.names[item.thread->name]),
                     integerCell(item.thread->pid),
                     integerCell(item.inversion.waiterPriority),
                     integerCell(item.inversion.cpu),
                     item.wait->duration(),
                     item.inversion.time,
                     textCell(trace.names[holder.name]),
                     integerCell(holder.pid),
                     integerCell(item.inversion.holderPriority)};
    });
    table.link = [&items](std::size_t row) { return Link{items[row].thread->row, items[row].wait->range()}; };
    if (items.empty() && records.hasSwitches)
        table.note = "No real-time thread waited while a less urgent one had its CPU.";
    return table;
}

} // namespace

extern const Analysis inversionsAnalysis{.name = "inversions",
                                         .title = "Priority inversions",
                                         .panel = "Wakeups",
                                         .help = "each wait of a real-time thread behind a less urgent one",
                                         .appliesTo = isKernelTrace,
                                         .hasData = hasWakeups,
                                         .compute = compute,
                                         .columns = columns,
                                         .hint = wakeupHint,
                                         .isList = true};

} // namespace tickscope
