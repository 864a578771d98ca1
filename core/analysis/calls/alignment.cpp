#include "analysis/calls/alignment.h"

#include <algorithm>
#include <span>
#include <utility>

namespace tickscope {

namespace {

/// The children of one node, or the roots of a tree.
struct Siblings {
    const TimedTree& tree;
    std::span<const std::uint32_t> nodes;

    std::size_t size() const { return nodes.size(); }
    std::string_view nameAt(std::size_t index) const { return tree.nodes[nodes[index]].name; }
};

Siblings childrenOf(const TimedTree& tree, std::optional<std::uint32_t> node)
{
    if (!node)
        return {tree, {}};
    return {tree, tree.nodes[*node].children};
}

/// The length of the longest common subsequence of the names from `i` on the left and `j` on the right, at
/// `i * (right.size() + 1) + j`. Empty if the lists are too long for such a table.
std::vector<std::uint32_t> commonLengths(const Siblings& left, const Siblings& right)
{
    constexpr std::size_t mostCells = 4'000'000;
    const std::size_t width = right.size() + 1;
    const std::size_t cells = (left.size() + 1) * width;
    if (cells > mostCells)
        return {};

    std::vector<std::uint32_t> lengths(cells);
    for (std::size_t i = left.size(); i-- > 0;) {
        for (std::size_t j = right.size(); j-- > 0;) {
            const std::size_t cell = i * width + j;
            if (left.nameAt(i) == right.nameAt(j))
                lengths[cell] = lengths[cell + width + 1] + 1;
            else
                lengths[cell] = std::max(lengths[cell + width], lengths[cell + 1]);
        }
    }
    return lengths;
}

/// Matches two lists of siblings by their longest common subsequence of names; very long ones, by position.
std::vector<NodePair> matchSiblings(const Siblings& left, const Siblings& right)
{
    const std::vector<std::uint32_t> lengths = commonLengths(left, right);
    const std::size_t width = right.size() + 1;

    // Of two siblings that differ, one goes without a partner.
    const auto skipsLeft = [&](std::size_t i, std::size_t j) {
        if (i == left.size())
            return false;
        if (j == right.size())
            return true;
        if (lengths.empty())
            return left.size() - i >= right.size() - j;
        return lengths[(i + 1) * width + j] >= lengths[i * width + j + 1];
    };

    std::vector<NodePair> pairs;
    std::size_t i = 0;
    std::size_t j = 0;
    while (i < left.size() || j < right.size()) {
        const bool hasBoth = i < left.size() && j < right.size();
        if (hasBoth && left.nameAt(i) == right.nameAt(j))
            pairs.push_back({.before = left.nodes[i++], .after = right.nodes[j++]});
        else if (skipsLeft(i, j))
            pairs.push_back({.before = left.nodes[i++]});
        else
            pairs.push_back({.after = right.nodes[j++]});
    }
    return pairs;
}

} // namespace

TimedTree averagesOf(const ScenarioSet& scenarioSet, std::uint32_t scenario)
{
    TimedTree tree;
    for (const ScenarioNode& node : scenarioSet.nodesOf(scenario)) {
        std::vector<std::uint32_t>& siblings = node.parent ? tree.nodes[*node.parent].children : tree.roots;
        siblings.push_back(std::uint32_t(tree.nodes.size()));
        tree.nodes.push_back({.name = scenarioSet.nameOf(node)});

        // Folded repeats make more calls than occurrences, and incomplete calls fewer.
        const Summary& calls = node.statistics.durations;
        const std::int64_t occurrences = std::min(calls.count, scenarioSet.scenarios[scenario].appearances);
        if (calls.count > 0 && scenarioSet.trace->callTicksPerSecond)
            tree.nodes.back().time = scenarioSet.trace->callNanos(calls.total, occurrences);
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
        const Call call = scenarioSet.callOf(forest, visit.call);
        TimedTree::Node& node = tree.nodes[visit.node];
        if (call.complete && scenarioSet.trace->callTicksPerSecond)
            node.time = saturatingSum(node.time.value_or(0), scenarioSet.trace->callNanos(call.duration));
        if (!node.location || node.location->range.length() < call.end - call.start)
            node.location = {{call.start, call.end}, forest.row, call.depth};
    }

    return tree;
}

std::string_view Alignment::nameOf(const NodePair& pair) const
{
    return pair.after ? after.nodes[*pair.after].name : before.nodes[pair.before.value_or(0)].name;
}

std::optional<Nanos> Alignment::changeOf(const NodePair& pair) const
{
    const std::optional<Nanos> from = pair.before ? before.nodes[*pair.before].time : 0;
    const std::optional<Nanos> to = pair.after ? after.nodes[*pair.after].time : 0;
    if (!from || !to)
        return std::nullopt;
    return *to - *from;
}

Alignment alignTrees(TimedTree before, TimedTree after)
{
    // A stack of our own, as a trace may nest calls deeper than recursion could follow.
    std::vector<NodePair> pending = matchSiblings({before, before.roots}, {after, after.roots});
    std::ranges::reverse(pending);

    std::vector<NodePair> pairs;
    while (!pending.empty()) {
        const NodePair pair = pending.back();
        pending.pop_back();
        pairs.push_back(pair);

        const auto children = matchSiblings(childrenOf(before, pair.before), childrenOf(after, pair.after));
        for (auto child = children.rbegin(); child != children.rend(); ++child)
            pending.push_back({child->before, child->after, pair.depth + 1, pairs.size() - 1});
    }
    return {std::move(before), std::move(after), std::move(pairs)};
}

std::optional<Culprit> findCulprit(const Alignment& trees)
{
    std::vector<Nanos> ownChanges(trees.pairs.size());
    for (std::size_t index = 0; index < ownChanges.size(); ++index) {
        const NodePair& pair = trees.pairs[index];
        const auto change = trees.changeOf(pair);
        const bool isWithinAddedSubtree = pair.parent && !trees.pairs[*pair.parent].before;
        if (!change || isWithinAddedSubtree)
            continue;

        ownChanges[index] = *change;
        if (pair.parent && trees.changeOf(trees.pairs[*pair.parent]))
            ownChanges[*pair.parent] = saturatingSum(ownChanges[*pair.parent], -*change);
    }

    const auto largest = std::ranges::max_element(ownChanges);
    if (largest == ownChanges.end() || *largest <= 0)
        return std::nullopt;
    return Culprit{.pair = std::size_t(largest - ownChanges.begin()), .excess = *largest};
}

} // namespace tickscope
