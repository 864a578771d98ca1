#include "analysis/profile/blocked.h"

#include "analysis/explain/threadsections.h"
#include "analysis/kernel/common.h"
#include "base/text.h"
#include "table/findings.h"
#include "table/statistics.h"

#include <fmt/format.h>

#include <map>

namespace tickscope {

using namespace kernel;

namespace {

const OptionSpec blockThresholdOption{
    .name = "block-threshold",
    .type = OptionType::Microseconds,
    .label = "Block threshold",
    .help = "Make a finding of a thread that is in state D for longer than this many microseconds",
    .defaultValue = "20000",
    .recall = Recall::Applied};

const TableColumn totalColumn{"total_us", {"Total", "The sum of their durations"}, Unit::Duration, Role::Sum};
const TableColumn longestColumn{"max_us", {"Longest", "The longest of them"}, Unit::Duration, Role::Greatest};
const TableColumns columns{
    {"comm", {"Thread", "The thread's last name"}, Unit::Text, Role::Key},
    pidColumn,
    {"function", {"Blocked in", "The function that it waited in"}, Unit::Text, Role::Key},
    {"count", {"Blocks", "Its stays in state D that begin in the range, and end"}, Unit::Count, Role::Sum},
    totalColumn,
    longestColumn,
    medianColumn,
    percentile99Column};

const TableColumns objectColumns{
    {"comm", {"Thread", "The thread's last name"}, Unit::Text, Role::Key},
    pidColumn,
    {"object",
     {"Blocked on", "The queue, semaphore or mutex, or else the call, where the recording says"},
     Unit::Text,
     Role::Key},
    {"count", {"Blocks", "Its blocks that begin in the range, and end"}, Unit::Count, Role::Sum},
    totalColumn,
    longestColumn,
    medianColumn,
    percentile99Column};

/// One thread's blocks in one function, or on one object.
struct Blocks {
    const Thread* thread = nullptr;
    NameId function = emptyName;
    Summary durations;
    Percentiles percentiles;
    TimeRange longest;
};

std::string_view functionName(const Trace& trace, NameId function)
{
    return function == emptyName ? unknownBlocker : trace.names[function];
}

void addBlocksOf(const Thread& thread, const Query& query, std::vector<Blocks>& all)
{
    std::map<std::string_view, std::pair<Blocks, std::vector<Nanos>>> byFunction;
    for (const Block& block : thread.blocked.beginningIn(query.range)) {
        if (!hasEnded(kernelRecords(query.trace), thread, block))
            continue;
        auto& [blocks, durations] = byFunction[functionName(query.trace, block.function)];
        blocks.function = block.function;
        if (block.duration() > blocks.durations.greatest)
            blocks.longest = block.range();
        blocks.durations.add(block.duration());
        durations.push_back(block.duration());
    }
    for (auto& [name, entry] : byFunction) {
        auto& [blocks, durations] = entry;
        blocks.thread = &thread;
        blocks.percentiles = percentilesOf(durations);
        all.push_back(blocks);
    }
}

class BlockRows : public ItemRows<Blocks> {
public:
    BlockRows(std::vector<Blocks> items, const Query& query)
        : ItemRows(std::move(items))
        , m_trace(query.trace)
        , m_range(query.range)
    {
    }

    Cells cells(std::size_t row) const override
    {
        const Blocks& blocks = item(row);
        return {textCell(m_trace.names[blocks.thread->name]),
                integerCell(blocks.thread->pid),
                textCell(functionName(m_trace, blocks.function)),
                blocks.durations.count,
                saturate(blocks.durations.total),
                blocks.durations.maximum(),
                integerCell(blocks.percentiles.median),
                integerCell(blocks.percentiles.p99)};
    }
    Link link(std::size_t row) const override { return {item(row).thread->row, item(row).longest}; }

    bool hasDistributions() const override { return true; }
    Distribution distribution(std::size_t row, const Progress&) const override
    {
        const Thread& thread = *item(row).thread;
        Distribution durations{fmt::format("{} {} {}", thread.title(m_trace.names),
                                           isOfRtos(m_trace) ? "blocked on" : "in",
                                           functionName(m_trace, item(row).function)),
                               {m_trace.unit}};
        for (const Block& block : thread.blocked.beginningIn(m_range)) {
            if (block.function == item(row).function && hasEnded(kernelRecords(m_trace), thread, block))
                durations.samples.push_back({block.duration(), {block.range(), thread.row}});
        }
        return durations;
    }

private:
    const Trace& m_trace;
    TimeRange m_range;
};

Table compute(const Query& query)
{
    std::vector<Blocks> all;
    for (const Thread& thread : kernelRecords(query.trace).threads) {
        query.progress.throwIfCancelled();
        addBlocksOf(thread, query, all);
    }
    std::ranges::stable_sort(all, std::greater(), [](const Blocks& blocks) { return blocks.durations.total; });

    Table table{.columns = isOfRtos(query.trace) ? objectColumns : columns,
                .rows = std::make_shared<BlockRows>(std::move(all), query)};
    table.layout.worstCase = table.indexOf(longestColumn);
    if (table.rowCount() > 0 && !kernelRecords(query.trace).namesBlocks)
        table.note = isOfRtos(query.trace)
                       ? "The recording does not say what they waited for: record the calls of the API too."
                       : "To have the functions named, record a stack for each switch out in state D.";
    return table;
}

bool hasBlocks(const Trace& trace)
{
    return std::ranges::any_of(kernelRecords(trace).threads,
                               [](const Thread& thread) { return !thread.blocked.empty(); });
}

/// Every thread is frozen while the machine is suspended, and older kernels call that state D.
bool spansSuspend(const Records& records, TimeRange range)
{
    return std::ranges::any_of(records.cpus,
                               [range](const auto& cpu) { return cpu.second.power.suspended.cutsInto(range); });
}

/// The long blocks of some threads that share a finding.
struct LongBlocks {
    const Thread* thread = nullptr;
    Block worst;
    std::int64_t count = 0;
};

/// Threads of one name that wait in one function share a finding.
std::vector<Finding> findLongBlocks(const Query& query)
{
    const Records& records = kernelRecords(query.trace);
    const Nanos threshold = query.options.duration(blockThresholdOption).value_or(0);
    const bool listsAll = query.options.flag(allFindingsOption);

    using GroupKey = std::tuple<NameId, Pid, NameId>;
    std::map<GroupKey, LongBlocks> groups;
    for (const Thread& thread : records.threads) {
        query.progress.throwIfCancelled();
        for (const Block& block : thread.blocked.touching(query.range)) {
            if (block.duration() <= threshold || !reachesInto(block.range(), query.range))
                continue;
            if (!hasEnded(records, thread, block) || spansSuspend(records, block.range()))
                continue;
            const GroupKey ofThread{thread.name, thread.pid, emptyName};
            const GroupKey ofNameAndFunction{thread.name, 0, block.function};
            LongBlocks& group = groups[listsAll ? ofThread : ofNameAndFunction];
            if (block.duration() > group.worst.duration())
                group = {&thread, block, group.count};
            ++group.count;
        }
    }

    std::vector<Finding> findings;
    for (const auto& [key, group] : groups) {
        std::string text = describeBlock(query, *group.thread, group.worst.range());
        if (group.count > 1)
            text.insert(text.size() - 1, fmt::format("; {} such blocks took over {}", groupDigits(group.count),
                                                     formatRoundDuration(threshold, query.trace.unit)));
        findings.push_back({.severity = double(group.worst.duration()),
                            .subject = group.thread->title(query.trace.names),
                            .text = text,
                            .location = Location{group.worst.range(), group.thread->row}});
    }
    return findings;
}

bool showsLongBlocks(const Trace& trace)
{
    return isTimedKernelTrace(trace) && kernelRecords(trace).showsWaits && !isOfRtos(trace);
}

} // namespace

extern const Analysis blockedAnalysis{
    .name = "blocked",
    .title = "Blocked",
    .panel = &wakeupsPanel,
    .help = "each thread's time in state D, by the function that it waited in",
    .appliesTo = [](const Trace& trace) { return isKernelTrace(trace) && !isOfRtos(trace); },
    .hasData = hasBlocks,
    .compute = compute,
    .columns = columns,
    .options = {&blockThresholdOption},
    .hint = "No thread is switched out in state D. That takes the event sched:sched_switch.",
    .doubtedBy = Loss::Of::Waits};

extern const Analysis blockedOnAnalysis{
    .name = "blocked-on",
    .title = "Blocked on",
    .panel = &wakeupsPanel,
    .help = "in an RTOS, each task's blocked time by the queue, semaphore or mutex that it waited for",
    .appliesTo = isOfRtos,
    .hasData = hasBlocks,
    .compute = compute,
    .columns = objectColumns,
    .doubtedBy = Loss::Of::Waits};

extern const FindingRule longBlockRule{.kind = "long-block",
                                       .title = "Long block",
                                       .sought = "long blocks",
                                       .canLook = showsLongBlocks,
                                       .find = findLongBlocks};

} // namespace tickscope
