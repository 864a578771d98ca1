#include "analysis/profile/merge.h"

#include "analysis/calls/scenarioset.h"
#include "analysis/calls/shaper.h"
#include "analysis/kernel/common.h"
#include "analysis/profile/blocked.h"
#include "base/errors.h"
#include "base/limits.h"
#include "base/text.h"
#include "table/statistics.h"
#include "table/treegrower.h"

#include <fmt/format.h>

#include <map>
#include <ranges>

namespace tickscope {

const OptionSpec weightOption{.name = "weight",
                              .type = OptionType::Choice,
                              .label = "Weigh by",
                              .help = "What folded, bottom-up and callers are of; by default the first of samples, "
                                      "calls and blocked that the trace has",
                              .example = "what the trace has",
                              .choices = "calls|samples|blocked"};
const OptionSpec sampleEventOption{.name = "sample-event",
                                   .label = "Samples of",
                                   .help = "Count only the samples of this event, such as cycles",
                                   .example = "any event",
                                   .valueName = "NAME"};

namespace {

/// Stands for the function of a frame that has no name.
constexpr NameId unnamedFunction = emptyName;
/// Stands for the whole path of a block of which no function is known.
constexpr std::uint32_t unknownPath = std::numeric_limits<std::uint32_t>::max();

/// A call that outlasts the trace's first or last stamp has its whole length in the whole trace, as in `functions`.
TimeRange clippingRange(const Query& query)
{
    const TimeRange whole = query.trace.range;
    return {query.range.begin <= whole.begin ? -limits::nanos : query.range.begin,
            query.range.end >= whole.end ? limits::nanos : query.range.end};
}

bool hasTimeIn(TimeRange lasting, TimeRange range)
{
    return lasting.length() == 0 ? range.contains(lasting.begin) : range.overlap(lasting) > 0;
}

/// The part of the call that lies in the range, in the trace's call ticks. Of an incomplete one, as far as it is drawn.
std::int64_t ticksIn(const Call& call, TimeRange range, const Trace& trace)
{
    const TimeRange lasting{call.start, call.end};
    if (!call.complete)
        return roundedRatio(Wide(range.overlap(lasting)) * trace.callTicksPerSecond.value_or(0), nanosPerSecond);
    if (range.begin <= call.start && call.end <= range.end)
        return call.duration;
    return roundedRatio(Wide(call.duration) * range.overlap(lasting), lasting.length());
}

/// Calls `visit(call, row)` in preorder for each call that has time in the range, if its callers have too.
template <typename Visitor>
void forEachCall(const Query& query, const RowChoice& rows, Visitor visit)
{
    const TimeRange range = clippingRange(query);
    for (RowId row = 0; row < query.trace.rows.size(); ++row) {
        const CallTrack* calls = query.trace.rows[row].calls;
        if (!calls || calls->lanes().empty() || !rows.has(row))
            continue;
        const SpanRange<CallSpan> outermost(calls->lanes().front().touching(range));
        if (outermost.empty())
            continue;

        // A call that is deeper than this is beneath one that was passed over.
        std::uint32_t deepest = 0;
        const std::uint32_t end = outermost.end().atEnd() ? calls->size() : (*outermost.end()).call;
        for (std::uint32_t number = outermost.front().call; number < end; ++number) {
            query.progress.throwIfCancelled();
            const Call call = calls->call(number);
            if (call.depth > deepest)
                continue;
            const bool counts = hasTimeIn({call.start, call.end}, range);
            deepest = call.depth + (counts ? 1U : 0U);
            if (counts)
                visit(call, row);
        }
    }
}

/// A sample or a block. With no stack, it is known by one function alone.
struct Stacked {
    StackId stack = noStack;
    NameId function = unnamedFunction;
    std::int64_t weight = 0;
    Location location;
    NameId type = emptyName;
};

template <typename Visitor>
void forEachSample(const Query& query, const RowChoice& rows, Visitor visit)
{
    const std::string_view only = query.options.text(sampleEventOption);
    for (RowId row = 0; row < query.trace.rows.size(); ++row) {
        const SpanTrack* samples = query.trace.rows[row].samples;
        if (!samples || !rows.has(row))
            continue;
        for (const StackSample& sample : SpanRange<StackSample>(samples->beginningIn(query.range))) {
            query.progress.throwIfCancelled();
            if (only.empty() || query.trace.names[sample.type] == only)
                visit(Stacked{sample.stack, unnamedFunction, 1, {sample.range(), row}, sample.type});
        }
    }
}

template <typename Visitor>
void forEachStacked(const Query& query, const MergeChoice& choice, Visitor visit)
{
    if (choice.weight == Weight::Samples) {
        forEachSample(query, choice.rows, visit);
        return;
    }
    if (!isKernelTrace(query.trace))
        return;
    const kernel::Records& records = kernelRecords(query.trace);
    for (const kernel::Thread& thread : records.threads) {
        if (!choice.rows.has(thread.row))
            continue;
        query.progress.throwIfCancelled();
        for (const kernel::Block& block : thread.blocked.touching(query.range)) {
            if (hasEnded(records, thread, block) && hasTimeIn(block.range(), query.range))
                visit(Stacked{
                    block.stack, block.function, query.range.overlap(block.range()), {block.range(), thread.row}});
        }
    }
}

/// The functions of a tree, as the options have their names read.
class FunctionNames {
public:
    FunctionNames(const Query& query, Weight weight)
        : m_trace(query.trace)
        , m_weight(weight)
    {
        if (weight != Weight::Calls || !query.options.flag(ignoreNumbersOption))
            return;
        Options own;
        own.set(ignoreNumbersOption, "true");
        m_withoutNumbers.emplace(query.trace, ShapeRules(own), query.progress);
    }

    std::uint32_t idOf(NameId name) const { return m_withoutNumbers ? (*m_withoutNumbers)[name].function : name; }
    std::string_view nameOf(std::uint32_t id) const
    {
        if (id == unknownPath)
            return unknownBlocker;
        if (id == unnamedFunction)
            return unknownFrame;
        return m_withoutNumbers ? m_withoutNumbers->name(id) : m_trace.names[id];
    }

    /// From the outermost on.
    std::vector<std::uint32_t> pathOf(StackId stack, NameId function) const
    {
        if (stack == noStack)
            return {function == unnamedFunction && m_weight == Weight::Blocked ? unknownPath : function};
        std::vector<std::uint32_t> path;
        for (const Frame& frame : m_trace.stacks.frames(stack))
            path.push_back(frame.function);
        std::ranges::reverse(path);
        return path;
    }

private:
    const Trace& m_trace;
    Weight m_weight;
    std::optional<FunctionTable> m_withoutNumbers;
};

/// Follows the calls down and up again, as a call's own time is known only once its callees are.
class CallFolder {
public:
    explicit CallFolder(TreeGrower& grower)
        : m_grower(grower)
    {
    }

    void add(const Call& call, std::uint32_t function, std::int64_t ticks)
    {
        closeTo(call.depth);
        OpenCall& caller = m_open.back();
        m_hasUnattributedTime |= !call.complete && caller.ownTicks > 0 && ticks > 0;
        caller.ownTicks = std::max<std::int64_t>(0, caller.ownTicks - ticks);

        const std::uint32_t node = m_grower.childOf(caller.node, function);
        TreeGrower::Sums& sums = m_grower[node];
        if (call.complete) {
            ++sums.count;
            sums.measured = saturatingSum(sums.measured, ticks);
        } else {
            sums.hasIncomplete = true;
        }
        m_open.push_back({node, call.complete ? ticks : 0});
    }

    void closeTo(std::size_t depth)
    {
        for (; m_open.size() > depth + 1; m_open.pop_back()) {
            TreeGrower::Sums& sums = m_grower[m_open.back().node];
            sums.self = saturatingSum(sums.self, m_open.back().ownTicks);
        }
    }

    /// Whether a complete call has time that may be its own, or that of an incomplete callee.
    bool hasUnattributedTime() const { return m_hasUnattributedTime; }

private:
    struct OpenCall {
        std::uint32_t node = MergedTree::root;
        std::int64_t ownTicks = 0;
    };

    TreeGrower& m_grower;
    std::vector<OpenCall> m_open{1};
    bool m_hasUnattributedTime = false;
};

/// Where calls have no durations, each weighs 1, and a node has the weight of all that is beneath it.
void weighByCounts(MergedTree& tree)
{
    for (MergedTree::Node& node : tree.nodes) {
        node.self = node.count;
        node.total = node.count;
    }
    for (std::size_t index = tree.nodes.size(); index-- > 1;) {
        MergedTree::Node& node = tree.nodes[index];
        node.measured = node.total;
        tree.nodes[node.parent].total += node.total;
    }
    tree.note = "The trace has no durations, so each call weighs 1.";
}

void mergeCalls(const Query& query, const RowChoice& rows, MergedTree& tree)
{
    const Trace& trace = query.trace;
    const FunctionNames names(query, Weight::Calls);
    const TimeRange range = clippingRange(query);
    TreeGrower grower;
    CallFolder folder(grower);
    forEachCall(query, rows,
                [&](const Call& call, RowId) { folder.add(call, names.idOf(call.name), ticksIn(call, range, trace)); });
    folder.closeTo(0);
    grower.finish(
        tree, [&](std::uint32_t id) { return names.nameOf(id); }, query.progress);

    if (folder.hasUnattributedTime())
        tree.note =
            "A call that lacks its exit has no time of its own, so the own times add up to less than the totals.";
    if (!trace.callTicksPerSecond) {
        weighByCounts(tree);
        return;
    }
    for (MergedTree::Node& node : tree.nodes) {
        for (std::int64_t* ticks : {&node.measured, &node.self, &node.total})
            *ticks = trace.callNanos(*ticks);
    }
}

/// Samples of different events are not alike, so whoever reads their sum must know.
std::string noteOnEvents(const std::map<std::string_view, std::int64_t>& counts)
{
    if (counts.size() < 2)
        return {};
    std::vector<std::string> listed;
    for (const auto& [type, count] : counts | std::views::take(4))
        listed.push_back(fmt::format("{} ({})", excerpt(type), groupDigits(count)));
    return fmt::format("It adds up the samples of {} events: {}. Choose one with --sample-event.", counts.size(),
                       fmt::join(listed, ", "));
}

void mergeStacks(const Query& query, const MergeChoice& choice, MergedTree& tree)
{
    // Most stacks come many times, and each needs to be followed down only once.
    std::unordered_map<std::uint64_t, TreeGrower::Sums> byStack;
    std::map<std::string_view, std::int64_t> byType;
    forEachStacked(query, choice, [&](const Stacked& item) {
        TreeGrower::Sums& sums = byStack[std::uint64_t(item.stack) << 32 | item.function];
        ++sums.count;
        sums.measured = saturatingSum(sums.measured, item.weight);
        ++byType[query.trace.names[item.type]];
    });

    const FunctionNames names(query, choice.weight);
    TreeGrower grower;
    for (const auto& [key, sums] : byStack) {
        query.progress.throwIfCancelled();
        std::uint32_t node = MergedTree::root;
        for (const std::uint32_t function : names.pathOf(StackId(key >> 32), NameId(key))) {
            node = grower.childOf(node, function);
            grower[node].count += sums.count;
            grower[node].measured = saturatingSum(grower[node].measured, sums.measured);
        }
        grower[node].self = saturatingSum(grower[node].self, sums.measured);
    }
    grower.finish(
        tree, [&](std::uint32_t id) { return names.nameOf(id); }, query.progress);
    tree.note = noteOnEvents(byType);

    const std::string_view chosenEvent = query.options.text(sampleEventOption);
    if (choice.weight == Weight::Samples && byStack.empty() && !chosenEvent.empty())
        tree.note = fmt::format("No sample in the range is of the event '{}'.", excerpt(chosenEvent));
}

/// Whether the path, which ends at a node, is one that the pattern picks.
bool picks(const NodePattern& pattern, std::span<const std::uint32_t> path, const FunctionNames& names)
{
    if (pattern.isAtAnyDepth ? path.size() < pattern.path.size() : path.size() != pattern.path.size())
        return false;
    const auto isNamed = [&](std::uint32_t function, const std::string& name) {
        return names.nameOf(function) == name;
    };
    return std::ranges::equal(path.last(pattern.path.size()) | std::views::reverse, pattern.path | std::views::reverse,
                              isNamed);
}

void findCalls(const Query& query, const RowChoice& rows, const NodePattern& pattern, Distribution& found)
{
    const FunctionNames names(query, Weight::Calls);
    std::vector<std::uint32_t> path;
    forEachCall(query, rows, [&](const Call& call, RowId row) {
        path.resize(call.depth);
        path.push_back(names.idOf(call.name));
        if (call.complete && picks(pattern, path, names))
            found.samples.push_back({query.trace.callNanos(call.duration), placeOf(call, row)});
    });
}

void findStacked(const Query& query, const MergeChoice& choice, const NodePattern& pattern, Distribution& found)
{
    const FunctionNames names(query, choice.weight);
    const auto passesThrough = [&](const Stacked& item) {
        const std::vector<std::uint32_t> path = names.pathOf(item.stack, item.function);
        for (std::size_t length = 0; length <= path.size(); ++length) {
            if (picks(pattern, std::span(path).first(length), names))
                return true;
        }
        return false;
    };

    std::map<std::pair<StackId, NameId>, bool> isPicked;
    forEachStacked(query, choice, [&](const Stacked& item) {
        const auto [entry, isNew] = isPicked.try_emplace({item.stack, item.function});
        if (isNew)
            entry->second = passesThrough(item);
        if (entry->second)
            found.samples.push_back({item.location.range.length(), item.location});
    });
}

} // namespace

bool hasWeight(const Trace& trace, const MergeChoice& choice)
{
    if (choice.weight == Weight::Blocked) {
        const auto hasBlocks = [&](const kernel::Thread& thread) {
            return !thread.blocked.empty() && choice.rows.has(thread.row);
        };
        return isKernelTrace(trace) && std::ranges::any_of(kernelRecords(trace).threads, hasBlocks);
    }
    for (RowId id = 0; id < trace.rows.size(); ++id) {
        const Row& row = trace.rows[id];
        const bool hasAny = choice.weight == Weight::Calls ? row.calls != nullptr : row.samples != nullptr;
        if (hasAny && choice.rows.has(id))
            return true;
    }
    return false;
}

bool namesFunctions(const Trace& trace, Weight weight)
{
    if (weight != Weight::Blocked)
        return hasWeight(trace, {weight});
    return isKernelTrace(trace) && kernelRecords(trace).namesBlocks;
}

Weight weightFor(const Trace& trace, const Options& options)
{
    const std::string_view given = options.text(weightOption);
    if (given == "samples")
        return Weight::Samples;
    if (given == "blocked")
        return Weight::Blocked;
    if (given == "calls")
        return Weight::Calls;

    for (const Weight weight : {Weight::Samples, Weight::Calls, Weight::Blocked}) {
        if (hasWeight(trace, {weight}))
            return weight;
    }
    return Weight::Calls;
}

MergedTreePointer mergeTree(const Query& query, const MergeChoice& choice)
{
    auto tree = std::make_shared<MergedTree>();
    tree->trace = query.trace.shared_from_this();
    tree->weight = choice.weight;
    tree->range = query.range;
    if (choice.weight == Weight::Calls)
        mergeCalls(query, choice.rows, *tree);
    else
        mergeStacks(query, choice, *tree);
    return tree;
}

Distribution instancesOf(const Query& query, const MergeChoice& choice, const NodePattern& pattern)
{
    Distribution found{.title = pattern.path.empty() ? "all" : pattern.path.back(),
                       .unit = {query.trace.unit},
                       .isOfCalls = choice.weight == Weight::Calls};
    if (choice.weight == Weight::Calls)
        findCalls(query, choice.rows, pattern.path.empty() ? NodePattern{{}, true} : pattern, found);
    else
        findStacked(query, choice, pattern, found);
    sortByTime(found);
    return found;
}

} // namespace tickscope
