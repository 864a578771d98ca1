#pragma once

#include "table/mergedtree.h"

#include <functional>
#include <unordered_map>

namespace tickscope {

/// Grows a MergedTree, in any order and without recursion.
class TreeGrower {
public:
    struct Sums {
        std::int64_t count = 0;
        std::int64_t measured = 0;
        std::int64_t self = 0;
        bool hasIncomplete = false;
    };

    /// It is added if there is none. `function` is any small number that stands for a name.
    std::uint32_t childOf(std::uint32_t parent, std::uint32_t function)
    {
        // What was called last is mostly called again, or else what followed it the last time.
        const std::uint32_t last = m_nodes[parent].lastChild;
        std::uint32_t child = m_nodes[last].successor;
        if (last == MergedTree::root || child == MergedTree::root || m_nodes[child].function != function) {
            child = findOrAdd(parent, function);
            m_nodes[last].successor = child;
        }
        m_nodes[parent].lastChild = child;
        return child;
    }
    Sums& operator[](std::uint32_t node) { return m_nodes[node].sums; }

    /// Fills in the tree's functions and nodes, and leaves out those that have nothing.
    void finish(MergedTree& tree, const std::function<std::string_view(std::uint32_t function)>& nameOf,
                const Progress& progress) const;

private:
    struct Node {
        std::uint32_t parent = 0;
        std::uint32_t function = 0;
        std::uint32_t lastChild = MergedTree::root;
        std::uint32_t successor = MergedTree::root;
        Sums sums;
    };

    std::uint32_t findOrAdd(std::uint32_t parent, std::uint32_t function);
    /// One for each node. It is unset for one that has nothing, in itself or beneath.
    std::vector<std::optional<std::int64_t>> totals() const;

    /// A parent comes before its children.
    std::vector<Node> m_nodes{Node{.sums = {.hasIncomplete = true}}};
    std::unordered_map<std::uint64_t, std::uint32_t> m_byParentAndFunction;
};

} // namespace tickscope
