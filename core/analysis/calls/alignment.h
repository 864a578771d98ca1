#pragma once

#include "analysis/calls/scenarioset.h"

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace tickscope {

/// A tree with one duration for each node: its mean time in an occurrence, all its repeats together.
struct TimedTree {
    struct Node {
        std::string_view name;
        std::optional<Nanos> time;
        std::vector<std::uint32_t> children;

        /// Its longest call, in the tree of a single occurrence.
        std::optional<Location> location;
    };

    std::vector<Node> nodes;
    std::vector<std::uint32_t> roots;
};

/// A scenario's tree, with the averages of its occurrences.
TimedTree averagesOf(const ScenarioSet& scenarioSet, std::uint32_t scenario);

/// The tree of one occurrence, with its own times.
TimedTree timesOf(const ScenarioSet& scenarioSet, std::size_t occurrence);

/// A node of either of two trees, or of both.
struct NodePair {
    std::optional<std::uint32_t> before;
    std::optional<std::uint32_t> after;
    std::uint32_t depth = 0;

    /// An index into Alignment::pairs.
    std::optional<std::size_t> parent;
};

/// Two trees, with the nodes that stand for the same call paired up.
struct Alignment {
    TimedTree before;
    TimedTree after;

    /// Both trees as one, in preorder.
    std::vector<NodePair> pairs;

    std::string_view nameOf(const NodePair& pair) const;

    /// A call that one side lacks took it no time. One that is incomplete has no known change.
    std::optional<Nanos> changeOf(const NodePair& pair) const;
};

Alignment alignTrees(TimedTree before, TimedTree after);

/// The call that is most to blame for the second tree's being slower.
struct Culprit {
    /// An index into Alignment::pairs.
    std::size_t pair = 0;
    Nanos excess = 0;
};

/// The pair whose own change, less its children's, is the largest. A subtree that only the second tree has counts as a
/// whole. Unset if nothing is slower.
std::optional<Culprit> findCulprit(const Alignment& trees);

} // namespace tickscope
