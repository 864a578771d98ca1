#include "analysis/kernel/common.h"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace tickscope {

using namespace kernel;

const OptionSpec groupThreadsOption{
    .name = "group-threads",
    .type = OptionType::Choice,
    .label = "Group threads by",
    .help = "Sum up the threads of one process (where tgids are recorded), or those with one name",
    .choices = "process|name"};

namespace {

const std::vector<TableColumn> columns{{"kind", Unit::Text, Role::Key},
                                       {"comm", Unit::Text, Role::Key},
                                       {"pid", Unit::Id},
                                       {"stime_us", Unit::Duration, Role::Sum},
                                       {"stime_pct", Unit::Percent, Role::Sum},
                                       {"interrupted_us", Unit::Duration, Role::Sum},
                                       {"waiting_us", Unit::Duration, Role::Sum},
                                       {"count", Unit::Count, Role::Sum},
                                       {"tgid", Unit::Id}};

const std::vector<TableColumn> optionalColumns{{"threads", Unit::Count, Role::Sum}};

struct Usage {
    Kind kind;
    std::string_view name;
    Pid pid = 0;
    Pid tgid = 0;
    Nanos own = 0;
    Nanos interrupted = 0;
    Nanos waiting = 0;
    std::size_t count = 0;
    std::optional<RowId> row;
    std::size_t threads = 1;
};

Usage usageOf(const Thread& thread, const Query& query)
{
    const TimeRange range = query.range;
    const Nanos interrupted = thread.interrupted.timeIn(range);
    const std::size_t first = thread.switchIns.partitionPoint([&](Nanos time) { return time < range.begin; });
    const std::size_t last = thread.switchIns.gallop(first, [&](Nanos time) { return time <= range.end; });
    return {Kind::Thread,
            query.trace.names[thread.name],
            thread.pid,
            thread.tgid,
            thread.runs.timeIn(range) - interrupted,
            interrupted,
            thread.waits.timeIn(range),
            last - first,
            thread.row};
}

Usage usageOf(const Activity& activity, const Query& query)
{
    return {.kind = activity.kind,
            .name = query.trace.names[activity.name],
            .own = activity.ownTimeIn(query.range),
            .interrupted = activity.interruptedTimeIn(query.range),
            .count = activity.countIn(query.range),
            .row = activity.row};
}

/// A group has its process's pid and its main thread's name, or no pid if it is grouped by name.
void groupThreads(std::vector<Usage>& usages, bool byProcess, const Query& query)
{
    std::unordered_map<Pid, std::string_view> processNames;
    for (const Thread& thread : kernelRecords(query.trace).threads)
        processNames[thread.pid] = query.trace.names[thread.name];

    std::map<std::pair<Pid, std::string_view>, Usage> groups;
    for (Usage usage : std::exchange(usages, {})) {
        if (byProcess && usage.tgid != 0) {
            usage.pid = usage.tgid;
            usage.name = processNames.try_emplace(usage.tgid, usage.name).first->second;
        }
        const auto [entry, isNew] = groups.try_emplace({byProcess ? usage.pid : 0, usage.name}, usage);
        if (isNew)
            continue;
        Usage& group = entry->second;
        group.own = saturatingSum(group.own, usage.own);
        group.interrupted = saturatingSum(group.interrupted, usage.interrupted);
        group.waiting = saturatingSum(group.waiting, usage.waiting);
        group.count += usage.count;
        ++group.threads;
        group.row.reset();
        group.pid = entry->first.first;
        group.tgid = group.tgid == usage.tgid ? group.tgid : 0;
    }
    for (const auto& [key, group] : groups)
        usages.push_back(group);
}

Table compute(const Query& query)
{
    const Records& records = kernelRecords(query.trace);
    std::vector<Usage> usages;
    const auto add = [&](const auto& record) {
        const Usage usage = usageOf(record, query);
        if (usage.own != 0 || usage.interrupted != 0 || usage.waiting != 0 || usage.count != 0)
            usages.push_back(usage);
    };
    std::ranges::for_each(records.threads, add);
    const std::string_view grouping = query.options.text(groupThreadsOption);
    const bool isGrouped = !grouping.empty();
    if (isGrouped)
        groupThreads(usages, grouping == "process", query);
    std::ranges::for_each(records.activities, add);
    std::ranges::stable_sort(usages, [](const Usage& a, const Usage& b) {
        return std::tie(b.own, a.kind, a.name, a.pid) < std::tie(a.own, b.kind, b.name, b.pid);
    });

    Table table{.columns = columns};
    if (isGrouped)
        table.columns = joined(columns, optionalColumns);
    const Nanos length = query.trace.hasStamps ? query.range.length() : 0;
    const bool showsInterrupts = hasInterrupts(query.trace);
    const bool showsWaits = records.showsWaits;
    const auto& items = table.setItems(std::move(usages), [=](const Usage& usage) {
        Cells cells{textCell(kindName(usage.kind)),
                    textCell(usage.name),
                    integerCell(usage.pid),
                    usage.own,
                    percentOf(usage.own, length),
                    showsInterrupts ? Cell(usage.interrupted) : Cell(),
                    showsWaits ? Cell(usage.waiting) : Cell(),
                    integerCell(usage.count),
                    usage.tgid != 0 ? integerCell(usage.tgid) : Cell()};
        if (isGrouped)
            cells.push_back(usage.kind == Kind::Thread ? integerCell(usage.threads) : Cell());
        return cells;
    });
    table.link = [&items](std::size_t row) { return Link{.row = items[row].row}; };
    // The other kinds lie over a thread, so they would count its time twice.
    table.countsInTotal = [](const Cells& cells) {
        const auto& kind = std::get<std::string>(cells[0]);
        return kind == "thread" || kind == "irq" || kind == "softirq";
    };
    if (!records.hasSwitches)
        table.note = "Threads' time is unknown: record sched:sched_switch.";
    else if (grouping == "process" && std::ranges::none_of(records.threads, &Thread::tgid))
        table.note = "The trace has no tgids to group by: record its text with the option record-tgid.";
    return table;
}

/// Ticks alone have no time, so a trace of calls with a few of them opens on its scenarios.
bool hasData(const Trace& trace)
{
    const Records& records = kernelRecords(trace);
    return records.hasSwitches || std::ranges::any_of(records.activities, [&](const Activity& activity) {
               return !activity.lanes.empty() || !trace.hasCalls();
           });
}

} // namespace

extern const Analysis processesAnalysis{.name = "processes",
                                        .title = "Processes",
                                        .panel = "Processes",
                                        .help = "who had the CPUs: threads, interrupts and every other row",
                                        .appliesTo = isKernelTrace,
                                        .hasData = hasData,
                                        .compute = compute,
                                        .columns = joined(columns, optionalColumns),
                                        .options = {&groupThreadsOption},
                                        .hint = "Record the event sched:sched_switch to fill this table."};

} // namespace tickscope
