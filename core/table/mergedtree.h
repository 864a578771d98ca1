#pragma once

#include "table/table.h"

namespace tickscope {

enum class Weight : std::uint8_t { Calls, Samples, Blocked };

/// Calls, samples or blocks, folded into one tree of paths. Any thread may read it.
struct MergedTree {
    /// Its weights are times, or where isTimed() is false, counts.
    struct Node {
        std::uint32_t parent = 0;
        /// Just past its last descendant.
        std::uint32_t end = 0;
        std::uint32_t depth = 0;
        /// An index into `functions`.
        std::uint32_t function = 0;
        /// Its complete calls, its samples or its blocks.
        std::int64_t count = 0;
        /// What those weigh, with and without what is beneath them.
        std::int64_t measured = 0;
        std::int64_t self = 0;
        /// The same as `measured`, unless it has incomplete calls, whose complete callees then count too.
        std::int64_t total = 0;
    };

    /// It stands for everything, and is in no path.
    static constexpr std::uint32_t root = 0;

    TracePointer trace;
    Weight weight = Weight::Calls;
    /// On the trace's own clock.
    TimeRange range;
    std::vector<std::string> functions{"all"};
    /// In preorder, with the heaviest of each node's children first.
    std::vector<Node> nodes{Node{.end = 1}};
    /// A remark for the reader. Mostly empty.
    std::string note;

    bool empty() const { return nodes.size() == 1; }
    bool isTimed() const { return weight == Weight::Blocked || (weight == Weight::Calls && trace->callTicksPerSecond); }
    const std::string& nameOf(std::uint32_t node) const { return functions[nodes[node].function]; }
    /// From the outermost function down to the node's own.
    std::vector<std::string_view> pathOf(std::uint32_t node) const;
    /// The node with that path, or else with as much of its start as there is.
    std::uint32_t nearest(std::span<const std::string> path) const;

    /// "12.40 ms" or "143 samples".
    std::string weightText(std::int64_t amount) const;
    /// "calls", "samples" or "blocks".
    std::string_view countedThings() const;
    /// The node's figures, in one line.
    std::string describe(std::uint32_t node) const;

    template <typename Visitor>
    void forEachChild(std::uint32_t node, Visitor visit) const
    {
        for (std::uint32_t child = node + 1; child < nodes[node].end; child = nodes[child].end)
            visit(child);
    }
};

using MergedTreePointer = std::shared_ptr<const MergedTree>;

/// Counts a weight once, however deep a recursion goes. Give it nodes in preorder.
class RecursionGuard {
public:
    /// Whether no node above this one has been given.
    bool isOutermost(const MergedTree& tree, std::uint32_t node)
    {
        if (node < m_coveredUntil)
            return false;
        m_coveredUntil = tree.nodes[node].end;
        return true;
    }

private:
    std::uint32_t m_coveredUntil = 0;
};

} // namespace tickscope
