#include "analysis/scheduling/processes.h"

#include "analysis/kernel/common.h"
#include "base/parallel.h"
#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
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

ThreadGrouping threadGroupingOf(const Options& options)
{
    const std::string_view choice = options.text(groupThreadsOption);
    if (choice.empty())
        return ThreadGrouping::None;
    return choice == "process" ? ThreadGrouping::Process : ThreadGrouping::Name;
}

namespace {

constexpr TablePanel panel{.id = "Processes", .title = "Processes", .rtosTitle = "Threads"};

const TableColumn nameColumn{"comm", {"Name", "A thread's last name, or the name of the row"}, Unit::Text, Role::Key};
const TableColumn processColumn{"tgid", {"Process", "The id of the thread's process"}, Unit::Id};

const TableColumns columns{
    {"kind", {"Kind", "A thread, an interrupt, or something that lies over a thread"}, Unit::Text, Role::Key},
    nameColumn,
    pidColumn,
    {"stime_us", {"Own time", "Its time on a CPU, less the interrupts on top of it"}, Unit::Duration, Role::Sum},
    {.name = "stime_pct",
     .words = {"CPU share", "Its own time, as a share of one CPU for the range"},
     .unit = Unit::Percent,
     .role = Role::Sum,
     .isHeadline = true},
    {.name = "interrupted_us",
     .words = {"Interrupted", "The time that interrupts took from it"},
     .unit = Unit::Duration,
     .role = Role::Sum,
     .doubtedBy = Loss::Of::Interrupts},
    {.name = "waiting_us",
     .words = {"Waiting", "The time for which it was ready to run and had no CPU"},
     .unit = Unit::Duration,
     .role = Role::Sum,
     .doubtedBy = Loss::Of::Waits},
    {"count", {"Count", "A thread's switches in, or else entries or events"}, Unit::Count, Role::Sum},
    processColumn};

const TableColumns optionalColumns{
    {"threads", {"Threads", "How many threads the row sums up"}, Unit::Count, Role::Sum}};

/// It comes last, so that the others keep their places in a file.
const TableColumn blockedColumn{
    .name = "blocked_us",
    .words = {"Blocked", "The time for which it was blocked: in Linux, in uninterruptible sleep (state D)"},
    .unit = Unit::Duration,
    .role = Role::Sum,
    .doubtedBy = Loss::Of::Waits};

TableColumns columnsFor(bool isGrouped)
{
    return joined(isGrouped ? joined(columns, optionalColumns) : columns, {blockedColumn});
}

struct Usage {
    Kind kind;
    std::string_view name;
    Pid pid = 0;
    Pid tgid = 0;
    Nanos own = 0;
    Nanos interrupted = 0;
    Nanos waiting = 0;
    Nanos blocked = 0;
    std::size_t count = 0;
    std::optional<RowId> row;
    std::size_t threads = 1;

    bool isEmpty() const { return own == 0 && interrupted == 0 && waiting == 0 && count == 0; }
};

Usage usageOf(const Thread& thread, const Query& query)
{
    const TimeRange range = query.range;
    const Nanos interrupted = thread.interrupted.timeIn(range);
    return {.kind = Kind::Thread,
            .name = query.trace.names[thread.name],
            .pid = thread.pid,
            .tgid = thread.tgid,
            .own = thread.runs.timeIn(range) - interrupted,
            .interrupted = interrupted,
            .waiting = thread.waits.timeIn(range),
            .blocked = thread.blocked.timeIn(range),
            .count = thread.switchIns.between(range.begin, range.end).size(),
            .row = thread.row};
}

/// Most of this is waiting for memory, which all cores can do at once.
std::vector<Usage> usagesOfThreads(const Query& query)
{
    constexpr std::size_t stepsPerThread = 40;
    const auto& threads = kernelRecords(query.trace).threads;
    std::vector<Usage> usages(threads.size());
    forEachInParallel(threads.size(), threads.size() * stepsPerThread,
                      [&](std::size_t id) { usages[id] = usageOf(threads[id], query); });
    return usages;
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

/// One for each name of the markers that share lanes.
void addSharedMarkers(const Query& query, std::vector<Usage>& usages)
{
    const std::vector<MarkerLane>& lanes = kernelRecords(query.trace).markerLanes;
    std::vector<std::uint32_t> usageByName(lanes.empty() ? 0 : query.trace.names.size(), none);
    for (const MarkerLane& lane : lanes) {
        query.progress.throwIfCancelled();
        lane.spans.touching(query.range).forEach([&](const MarkerSpan& span) {
            const Nanos time = query.range.overlap(span.range());
            const bool beginsWithin = span.start >= query.range.begin;
            if (time == 0 && !beginsWithin)
                return;

            std::uint32_t& index = usageByName[span.name];
            if (index == none) {
                index = std::uint32_t(usages.size());
                usages.push_back({.kind = Kind::Marker, .name = query.trace.names[span.name], .row = lane.row});
            }
            Usage& usage = usages[index];
            usage.own = saturatingSum(usage.own, time);
            usage.count += beginsWithin ? 1 : 0;
        });
    }
}

/// A group of several threads has no row, and a tgid only if they all have the same.
void addToGroup(Usage& group, const Usage& usage)
{
    group.own = saturatingSum(group.own, usage.own);
    group.interrupted = saturatingSum(group.interrupted, usage.interrupted);
    group.waiting = saturatingSum(group.waiting, usage.waiting);
    group.blocked = saturatingSum(group.blocked, usage.blocked);
    group.count += usage.count;
    ++group.threads;
    group.row.reset();
    if (group.tgid != usage.tgid)
        group.tgid = 0;
}

/// A group has its process's pid and its main thread's name, or no pid if it is grouped by name.
std::vector<Usage> groupThreads(const std::vector<Usage>& usages, ThreadGrouping grouping, const Query& query)
{
    std::unordered_map<Pid, std::string_view> processNames;
    for (const Thread& thread : kernelRecords(query.trace).threads)
        processNames[thread.pid] = query.trace.names[thread.name];

    const bool byProcess = grouping == ThreadGrouping::Process;
    std::map<std::pair<Pid, std::string_view>, Usage> groups;
    for (Usage usage : usages) {
        if (byProcess && usage.tgid != 0) {
            usage.pid = usage.tgid;
            usage.name = processNames.try_emplace(usage.tgid, usage.name).first->second;
        }

        const Pid groupPid = byProcess ? usage.pid : 0;
        const auto [entry, isNew] = groups.try_emplace({groupPid, usage.name}, usage);
        if (!isNew) {
            addToGroup(entry->second, usage);
            entry->second.pid = groupPid;
        }
    }

    std::vector<Usage> grouped;
    for (const auto& [key, group] : groups)
        grouped.push_back(group);
    return grouped;
}

class UsageRows : public ItemRows<Usage> {
public:
    UsageRows(std::vector<Usage> items, const Query& query, bool isGrouped)
        : ItemRows(std::move(items))
        , m_length(query.trace.hasStamps ? query.range.length() : 0)
        , m_showsInterrupts(hasInterrupts(query.trace))
        , m_showsWaits(kernelRecords(query.trace).showsWaits)
        , m_isGrouped(isGrouped)
        , m_profile(profileOf(query.trace))
        , m_cpus(std::max<std::size_t>(1, kernelRecords(query.trace).cpus.size()))
    {
    }

    Cells cells(std::size_t row) const override
    {
        const Usage& usage = item(row);
        Cells cells{textCell(kindName(usage.kind)),
                    textCell(usage.name),
                    integerCell(usage.pid),
                    usage.own,
                    percentOf(usage.own, m_length),
                    m_showsInterrupts ? Cell(usage.interrupted) : Cell(),
                    m_showsWaits ? Cell(usage.waiting) : Cell(),
                    integerCell(usage.count),
                    usage.tgid != 0 ? integerCell(usage.tgid) : Cell()};
        if (m_isGrouped)
            cells.push_back(usage.kind == Kind::Thread ? integerCell(usage.threads) : Cell());
        cells.emplace_back();
        if (m_showsWaits)
            cells.back() = usage.blocked;
        return cells;
    }

    Link link(std::size_t row) const override { return {.row = item(row).row}; }
    bool hasTotals() const override { return true; }

    /// The other kinds lie over a thread, so they would count its time twice.
    std::optional<TotalGroup> totalGroup(std::size_t row) const override
    {
        const Kind kind = item(row).kind;
        if (kind == Kind::Thread)
            return TotalGroup{m_profile.inOwnWords("Threads"), m_cpus};
        if (kind == Kind::Irq || kind == Kind::Softirq)
            return TotalGroup{"Interrupts", m_cpus};
        return std::nullopt;
    }

    /// Only a thread can wait, and a row of ticks has no time at all. Files have 0 there.
    std::optional<std::string> readableText(std::size_t row, std::size_t column) const override
    {
        const TableColumn& declared = column < columns.size() ? columns[column] : blockedColumn;
        if (declared.name == columns.front().name && item(row).kind == Kind::Thread)
            return std::string(m_profile.thread());

        const bool isAmountOfTime = declared.isMetric() && declared.unit != Unit::Count;
        if (!isAmountOfTime || item(row).kind == Kind::Thread)
            return std::nullopt;
        const bool isZero = CellFormat{Unit::Real}.number(cells(row)[column]) == 0;
        return isZero ? std::optional<std::string>("") : std::nullopt;
    }

private:
    Nanos m_length;
    bool m_showsInterrupts;
    bool m_showsWaits;
    bool m_isGrouped;
    const Profile& m_profile;
    std::size_t m_cpus;
};

/// The table is of who had the CPUs or wanted one, so these have no row.
std::string describeOnlyBlocked(const std::vector<Usage>& usages, const Trace& trace)
{
    const Usage& longest = *std::ranges::max_element(usages, {}, &Usage::blocked);
    const std::string others = usages.size() > 1 ? fmt::format(" and {} more", usages.size() - 1) : "";
    const std::string name = excerpt(longest.name);
    const std::string title = longest.threads > 1 ? name : profileOf(trace).titleOf(name, longest.pid);
    return fmt::format("Only blocked, and so with no row: {} ({}){}.", title,
                       formatDuration(longest.blocked, trace.unit), others);
}

Table compute(const Query& query)
{
    const Records& records = kernelRecords(query.trace);
    std::vector<Usage> usages = usagesOfThreads(query);
    std::erase_if(usages, [](const Usage& usage) { return usage.isEmpty() && usage.blocked == 0; });
    const ThreadGrouping grouping = threadGroupingOf(query.options);
    const bool isGrouped = grouping != ThreadGrouping::None;
    if (isGrouped)
        usages = groupThreads(usages, grouping, query);

    // These are taken out only now, as a thread that was only blocked still adds to its group's blocked time.
    std::vector<Usage> onlyBlocked;
    std::ranges::copy_if(usages, std::back_inserter(onlyBlocked), &Usage::isEmpty);
    for (const Activity& activity : records.activities)
        usages.push_back(usageOf(activity, query));
    std::erase_if(usages, [](const Usage& usage) { return usage.isEmpty(); });
    addSharedMarkers(query, usages);

    // The most time comes first, and the rest of the key is in rising order.
    std::ranges::stable_sort(usages, [](const Usage& a, const Usage& b) {
        return std::tie(b.own, a.kind, a.name, a.pid) < std::tie(a.own, b.kind, b.name, b.pid);
    });

    Table table{.columns = columnsFor(isGrouped),
                .rows = std::make_shared<UsageRows>(std::move(usages), query, isGrouped)};
    table.layout.nameColumn = table.indexOf(nameColumn);
    if (isOfRtos(query.trace))
        table.layout.unusedColumn = table.indexOf(processColumn);
    if (!records.hasSwitches)
        table.note = records.profile->hasTracepoints
                       ? "Threads' time is unknown: record sched:sched_switch."
                       : records.profile->inOwnWords("Threads' time is unknown, as the recording has no switches.");
    else if (grouping == ThreadGrouping::Process && std::ranges::none_of(records.threads, &Thread::tgid))
        table.note = records.profile->hasTracepoints
                       ? "The trace has no tgids to group by: record its text with the option record-tgid."
                       : "This system has no processes to group by.";
    else if (!onlyBlocked.empty())
        table.note = describeOnlyBlocked(onlyBlocked, query.trace);
    return table;
}

/// Ticks alone have no time, so a trace of calls with a few of them opens on its scenarios.
bool hasData(const Trace& trace)
{
    const Records& records = kernelRecords(trace);
    const auto isWorthListing = [&](const Activity& activity) { return !activity.lanes.empty() || !trace.hasCalls(); };
    return records.hasSwitches || !records.markerLanes.empty()
        || std::ranges::any_of(records.activities, isWorthListing);
}

} // namespace

extern const Analysis processesAnalysis{.name = "processes",
                                        .title = "Processes",
                                        .panel = &panel,
                                        .help = "who had the CPUs: threads, interrupts and every other row",
                                        .appliesTo = isKernelTrace,
                                        .hasData = hasData,
                                        .compute = compute,
                                        .columns = columnsFor(true),
                                        .options = {&groupThreadsOption},
                                        .hint = "Record the event sched:sched_switch to fill this table."};

} // namespace tickscope
