#include "analysis/calls/trees.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

namespace {

/// A tree with one duration for each node: its mean time in an occurrence, all its repeats together.
struct TimedTree {
    struct Node {
        std::string_view name;
        std::optional<Nanos> time;
        std::vector<std::uint32_t> children;
        std::optional<Location> location;
    };

    std::vector<Node> nodes;
    std::vector<std::uint32_t> roots;
};

TimedTree averagesOf(const ScenarioSet& scenarioSet, std::uint32_t scenario)
{
    TimedTree tree;
    for (const ScenarioNode& node : scenarioSet.nodesOf(scenario)) {
        const Summary& calls = node.statistics.durations;
        (node.parent ? tree.nodes[*node.parent].children : tree.roots).push_back(std::uint32_t(tree.nodes.size()));
        tree.nodes.push_back({scenarioSet.nameOf(node)});
        if (calls.count > 0 && scenarioSet.trace->callTicksPerSecond)
            tree.nodes.back().time = scenarioSet.trace->callNanos(
                calls.total, std::min(calls.count, scenarioSet.scenarios[scenario].appearances));
    }

    return tree;
}

TimedTree timesOf(const ScenarioSet& scenarioSet, std::size_t occurrence)
{
    TimedTree tree = averagesOf(scenarioSet, scenarioSet.scenarioOf[occurrence]);
    for (TimedTree::Node& node : tree.nodes)
        node.time.reset();
    const Forest& forest = scenarioSet.occurrences[occurrence];
    Shaper shaper(*scenarioSet.trace, scenarioSet.rules, scenarioSet.functions);
    shaper.shape(forest);
    for (const Shaper::Visit& visit : shaper.visits()) {
        const Call& call = scenarioSet.callOf(forest, visit.call);
        TimedTree::Node& node = tree.nodes[visit.node];
        if (call.complete && scenarioSet.trace->callTicksPerSecond)
            node.time = saturatingSum(node.time.value_or(0), scenarioSet.trace->callNanos(call.duration));
        if (!node.location || node.location->range.length() < call.end - call.start)
            node.location = {{call.start, call.end}, forest.row, call.depth};
    }

    return tree;
}

/// A node of either tree, or of both.
struct Pair {
    std::optional<std::uint32_t> before;
    std::optional<std::uint32_t> after;
    std::uint32_t depth = 0;
    std::optional<std::size_t> parent;
};

/// Matches two lists of siblings by their longest common subsequence of names; very long ones, by position.
std::vector<Pair> matchSiblings(const TimedTree& a, std::span<const std::uint32_t> left, const TimedTree& b,
                                std::span<const std::uint32_t> right)
{
    constexpr std::size_t mostCells = 4'000'000;
    const auto isSame = [&](std::size_t i, std::size_t j) { return a.nodes[left[i]].name == b.nodes[right[j]].name; };
    const std::size_t width = right.size() + 1;
    const bool isSmall = (left.size() + 1) * width <= mostCells;
    std::vector<std::uint32_t> common(isSmall ? (left.size() + 1) * width : 0);
    for (std::size_t i = left.size(); isSmall && i-- > 0;) {
        for (std::size_t j = right.size(); j-- > 0;)
            common[i * width + j] = isSame(i, j) ? common[(i + 1) * width + j + 1] + 1
                                                 : std::max(common[(i + 1) * width + j], common[i * width + j + 1]);
    }

    const auto dropsLeft = [&](std::size_t i, std::size_t j) {
        return isSmall ? common[(i + 1) * width + j] >= common[i * width + j + 1] : left.size() - i >= right.size() - j;
    };
    std::vector<Pair> pairs;
    for (std::size_t i = 0, j = 0; i < left.size() || j < right.size();) {
        if (i < left.size() && j < right.size() && isSame(i, j))
            pairs.push_back({left[i++], right[j++]});
        else if (j == right.size() || (i < left.size() && dropsLeft(i, j)))
            pairs.push_back({left[i++], std::nullopt});
        else
            pairs.push_back({std::nullopt, right[j++]});
    }

    return pairs;
}

/// Both trees as one, in preorder.
std::vector<Pair> align(const TimedTree& before, const TimedTree& after)
{
    std::vector<Pair> pairs;
    std::vector<Pair> pending = matchSiblings(before, before.roots, after, after.roots);
    std::ranges::reverse(pending);
    const auto childrenOf = [](const TimedTree& tree, std::optional<std::uint32_t> node) {
        return node ? std::span(tree.nodes[*node].children) : std::span<const std::uint32_t>();
    };
    while (!pending.empty()) {
        const Pair pair = pairs.emplace_back(pending.back());
        pending.pop_back();
        const auto children =
            matchSiblings(before, childrenOf(before, pair.before), after, childrenOf(after, pair.after));
        for (auto child = children.rbegin(); child != children.rend(); ++child)
            pending.push_back({child->before, child->after, pair.depth + 1, pairs.size() - 1});
    }

    return pairs;
}

struct Alignment {
    TimedTree before;
    TimedTree after;
    std::vector<Pair> pairs = align(before, after);

    std::string_view nameOf(const Pair& pair) const
    {
        return pair.after ? after.nodes[*pair.after].name : before.nodes[pair.before.value_or(0)].name;
    }
    /// A call that one side lacks took it no time. One that is incomplete has no known change.
    std::optional<Nanos> changeOf(const Pair& pair) const
    {
        const auto from = pair.before ? before.nodes[*pair.before].time : 0;
        const auto to = pair.after ? after.nodes[*pair.after].time : 0;
        return from && to ? std::optional(*to - *from) : std::nullopt;
    }
};

Cell optionalCell(std::optional<Nanos> time)
{
    return time ? Cell(*time) : Cell();
}

Table tableOf(const Alignment& trees, const ScenarioSetPointer& scenarioSet, std::uint32_t scenario,
              std::array<std::string, 2> headings, const std::function<std::string(std::size_t)>& remarkOn)
{
    Table table{.name = "calltree",
                .columns = {{"function"},
                            {"depth", Unit::Id},
                            {headings[0], Unit::Duration},
                            {headings[1], Unit::Duration},
                            {"delta_us", Unit::Duration},
                            {"change"}},
                .timeUnit = scenarioSet->trace->unit,
                .caveat = clockCaveat(*scenarioSet->trace),
                .tree = TreeHint{1, 0}};
    std::vector<Cells> rows;
    std::vector<Link> links;
    for (const Pair& pair : trees.pairs) {
        rows.push_back({textCell(trees.nameOf(pair)), integerCell(pair.depth),
                        pair.before ? optionalCell(trees.before.nodes[*pair.before].time) : Cell(),
                        pair.after ? optionalCell(trees.after.nodes[*pair.after].time) : Cell(),
                        optionalCell(trees.changeOf(pair)), remarkOn(rows.size())});
        Link& link = links.emplace_back();
        if (!pair.after)
            continue;
        link.position = {scenarioSet->scenarios[scenario].shape, pair.after};
        if (const auto& location = trees.after.nodes[*pair.after].location)
            link = {location->row, location->range, location->depth, link.position};
    }

    table.leadingColumns = {0, 2, 3, 4, 5};
    table.setRows(std::move(rows));
    table.setLinks(std::move(links));
    table.distribution = [scenarioSet, link = table.link](std::size_t row, const Progress& progress) {
        const auto position = link(row).position;
        return position ? scenarioSet->durationsOf(*position, progress) : Distribution{};
    };

    return table;
}

/// The pair whose own change, less its children's, is the largest. A new subtree counts as a whole.
std::optional<std::pair<std::size_t, Nanos>> findCulprit(const Alignment& trees)
{
    std::vector<Nanos> own(trees.pairs.size());
    for (std::size_t index = 0; index < own.size(); ++index) {
        const Pair& pair = trees.pairs[index];
        const auto change = trees.changeOf(pair);
        if (!change || (pair.parent && !trees.pairs[*pair.parent].before))
            continue;
        own[index] = *change;
        if (pair.parent && trees.changeOf(trees.pairs[*pair.parent]))
            own[*pair.parent] = saturatingSum(own[*pair.parent], -*change);
    }

    const auto largest = std::ranges::max_element(own);
    if (largest == own.end() || *largest <= 0)
        return std::nullopt;
    return std::pair(std::size_t(largest - own.begin()), *largest);
}

} // namespace

Table scenarioTree(const ScenarioSetPointer& scenarioSet, std::uint32_t scenario)
{
    Table table{.name = "calltree",
                .columns = {{"function"},
                            {"depth", Unit::Id},
                            {"calls", Unit::Count},
                            {"parent_pct", Unit::Percent},
                            {"avg_us", Unit::Duration},
                            {"min_us", Unit::Duration},
                            {"max_us", Unit::Duration},
                            {"spread_us", Unit::Duration},
                            {"self_us", Unit::Duration},
                            {"hidden_us", Unit::Duration}},
                .rowCount = scenarioSet->scenarios[scenario].nodeCount,
                .timeUnit = scenarioSet->trace->unit,
                .caveat = clockCaveat(*scenarioSet->trace),
                .tree = TreeHint{1, 0}};
    table.row = [scenarioSet, scenario](std::size_t row) {
        const auto nodes = scenarioSet->nodesOf(scenario);
        const ScenarioNode& node = nodes[row];
        const CallStatistics& calls = node.statistics;
        const Summary& spans = scenarioSet->scenarios[scenario].spans;
        const Summary& parent = node.parent ? nodes[*node.parent].statistics.durations : spans;
        const Trace& trace = *scenarioSet->trace;
        // A parent that was sometimes incomplete has a total of fewer calls than its child's.
        const std::int64_t appearances = scenarioSet->scenarios[scenario].appearances;
        const bool hasShare =
            trace.callTicksPerSecond && calls.durations.count >= appearances && parent.count >= appearances;
        Cells cells{textCell(scenarioSet->nameOf(node)), integerCell(node.depth), calls.durations.count,
                    hasShare ? percentOf(saturate(calls.durations.total), saturate(parent.total)) : Cell()};
        std::ranges::copy(durationCells(trace, calls.durations), std::back_inserter(cells));
        cells.push_back(meanCell(trace, calls.selfTotal, calls.selfCount));
        cells.push_back(meanCell(trace, calls.hiddenTotal, calls.durations.count));
        if (trace.cycleClock)
            cells.push_back(calls.durations.mean());
        return cells;
    };

    table.leadingColumns = {0, 3, 4, 8, 5, 6, 7, 2};
    if (scenarioSet->trace->cycleClock) {
        table.leadingColumns.insert(table.leadingColumns.begin() + 3, table.columns.size());
        table.columns.push_back({"avg_cycles", Unit::Count});
    }
    const std::uint64_t shape = scenarioSet->scenarios[scenario].shape;
    table.link = [shape](std::size_t row) { return Link{.position = CallPosition{shape, std::uint32_t(row)}}; };
    table.distribution = [scenarioSet, shape](std::size_t row, const Progress& progress) {
        return scenarioSet->durationsOf({shape, std::uint32_t(row)}, progress);
    };
    return table;
}

Table explainOccurrence(const ScenarioSetPointer& scenarioSet, std::size_t occurrence)
{
    const Trace& trace = *scenarioSet->trace;
    const std::uint32_t own = scenarioSet->scenarioOf[occurrence];
    const bool isRare = scenarioSet->scenarios[own].isRare;
    const std::uint32_t model = isRare ? scenarioSet->scenarios[own].commonest : own;
    const Summary& spans = scenarioSet->scenarios[model].spans;
    const Alignment trees{averagesOf(*scenarioSet, model), timesOf(*scenarioSet, occurrence)};
    const auto ticks = scenarioSet->spanOf(scenarioSet->occurrences[occurrence]);
    const bool hasSpans = ticks && spans.count > 0;
    const Nanos span = trace.callNanos(ticks.value_or(0));
    const Nanos average = hasSpans ? trace.callNanos(spans.total, spans.count) : 0;
    const auto culprit = hasSpans && span > average ? findCulprit(trees) : std::nullopt;

    constexpr std::string_view culpritRemark = "largest excess";
    Table table = tableOf(trees, scenarioSet, own, {"avg_us", "this_run_us"}, [&](std::size_t index) {
        const Pair& pair = trees.pairs[index];
        const std::string_view presence = !pair.before ? "only in this run" : !pair.after ? "not in this run" : "";
        if (!culprit || culprit->first != index)
            return std::string(presence);
        return fmt::format("{}{}{}", culpritRemark, presence.empty() ? "" : ", ", presence);
    });
    table.isMarked = [=](const Cells& cells) { return std::get<std::string>(cells.back()).starts_with(culpritRemark); };

    const auto time = [&](Nanos nanos) { return formatDuration(nanos, trace.unit); };
    if (!trace.callTicksPerSecond)
        table.note = "The trace has no durations, so only the shapes are known.";
    else if (!hasSpans)
        table.note = "This run, or every run to compare it with, has the counters of both cores, and so no length.";
    else if (spans.count == 1)
        table.note =
            fmt::format("This run took {}. No other with its root is commoner, so there is nothing to compare it with.",
                        time(span));
    else
        table.note = fmt::format("This run took {}, against an average of {} for scenario {}{}.", time(span),
                                 time(average), scenarioSet->scenarios[model].number,
                                 isRare ? ", the commonest with its root (its own shape is rare)" : "");
    if (culprit)
        table.note += fmt::format(" Of the {} more, {} accounts for {}.", time(span - average),
                                  trees.nameOf(trees.pairs[culprit->first]), time(culprit->second));
    return table;
}

Table compareScenarios(const ScenarioSetPointer& before, std::uint32_t first, const ScenarioSetPointer& after,
                       std::uint32_t second, bool isOfBaseline)
{
    const bool isOneTrace = !isOfBaseline;
    const Alignment trees{averagesOf(*before, first), averagesOf(*after, second)};
    const std::size_t firstNumber = before->scenarios[first].number;
    const std::size_t secondNumber = after->scenarios[second].number;
    const auto headings =
        isOneTrace ? std::array{fmt::format("scenario{}_us", firstNumber), fmt::format("scenario{}_us", secondNumber)}
                   : std::array<std::string, 2>{"before_us", "after_us"};
    Table table = tableOf(trees, after, second, headings, [&](std::size_t index) -> std::string {
        const Pair& pair = trees.pairs[index];
        if (!pair.before || !pair.after)
            return isOneTrace ? fmt::format("only in {}", pair.after ? secondNumber : firstNumber)
                 : pair.after ? "new"
                              : "gone";
        const Nanos change = trees.changeOf(pair).value_or(0);
        return change > 0 ? "▲ slower" : change < 0 ? "▼ faster" : "";
    });
    table.isMarked = [](const Cells& cells) {
        const auto& remark = std::get<std::string>(cells.back());
        return remark.starts_with("only") || remark == "new" || remark == "gone";
    };

    table.note = isOneTrace ? "Marked calls are in one of the two only."
                            : fmt::format("Compared with the baseline's scenario {}.", firstNumber);
    return table;
}

std::optional<std::uint32_t> findCounterpart(const ScenarioSet& scenarioSet, std::uint32_t scenario,
                                             const ScenarioSet& other)
{
    if (const auto same = other.find(scenarioSet.scenarios[scenario].shape))
        return same;
    for (std::size_t index = 0; index < other.scenarios.size(); ++index) {
        if (other.rootOf(index) == scenarioSet.rootOf(scenario))
            return other.scenarios[index].commonest;
    }

    return std::nullopt;
}

} // namespace tickscope
