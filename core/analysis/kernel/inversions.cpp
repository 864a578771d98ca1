#include "analysis/kernel/common.h"
#include "analysis/kernel/occupancy.h"

#include <algorithm>
#include <functional>
#include <vector>

namespace tickscope {

using namespace kernel;

namespace {

struct Inversion {
    const Thread* thread;
    const Span* wait;
    int priority;
    /// The less urgent run that held the CPU longest, and the time of all of them.
    const Span* holder = nullptr;
    Nanos held = 0;
};

void addHolders(const Records& records, Inversion& inversion)
{
    Nanos longest = 0;
    for (const Span& run : records.cpus.at(CpuId(inversion.wait->detail)).runs->touching(inversion.wait->range())) {
        const Nanos time = timeBehindLessUrgent(records, run, inversion.wait->range(), inversion.priority);
        inversion.held += time;
        if (time > longest) {
            longest = time;
            inversion.holder = &run;
        }
    }
}

Table compute(const Query& query)
{
    const Trace& trace = query.trace;
    const Records& records = kernelRecords(trace);
    std::vector<Inversion> inversions;
    for (const Thread& thread : records.threads) {
        query.progress.throwIfCancelled();
        for (const Span& wait : thread.waits->beginningIn(query.range)) {
            Inversion inversion{&thread, &wait, priorityDuring(records, thread, wait).value_or(firstNormalPriority)};
            if (inversion.priority < firstNormalPriority && wait.detail != none)
                addHolders(records, inversion);
            if (inversion.holder)
                inversions.push_back(inversion);
        }
    }
    std::ranges::stable_sort(inversions, std::greater(), &Inversion::held);

    Table table{.columns = {{"time_s", Unit::Timestamp},
                            {"comm", Unit::Text, Role::Key},
                            {"pid", Unit::Id},
                            {"prio", Unit::Id},
                            {"cpu", Unit::Id},
                            {"wait_us", Unit::Duration, Role::Greatest},
                            {"behind_us", Unit::Duration, Role::Greatest},
                            {"holder", Unit::Text, Role::Key},
                            {"holder_pid", Unit::Id},
                            {"holder_prio", Unit::Id}}};
    const auto& items = table.setItems(std::move(inversions), [&](const Inversion& item) {
        const Thread& holder = records.threads[item.holder->value];
        return Cells{item.wait->start,
                     textCell(trace.names[item.thread->name]),
                     whole(item.thread->pid),
                     whole(item.priority),
                     whole(item.wait->detail),
                     item.wait->duration(),
                     item.held,
                     textCell(trace.names[holder.name]),
                     whole(holder.pid),
                     whole(RunDetail::of(*item.holder).priority)};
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
                                         .hint = wakeupHint,
                                         .isList = true};

} // namespace tickscope
