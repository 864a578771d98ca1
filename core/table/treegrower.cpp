#include "table/treegrower.h"

#include <algorithm>

namespace tickscope {

std::uint32_t TreeGrower::findOrAdd(std::uint32_t parent, std::uint32_t function)
{
    const auto [entry, isNew] =
        m_byParentAndFunction.try_emplace(std::uint64_t(parent) << 32 | function, std::uint32_t(m_nodes.size()));
    if (isNew)
        m_nodes.push_back({parent, function});
    return entry->second;
}

std::vector<std::optional<std::int64_t>> TreeGrower::totals() const
{
    // Until a node's turn comes, its entry is the sum of its children's.
    std::vector<std::optional<std::int64_t>> totals(m_nodes.size());
    for (std::size_t index = m_nodes.size(); index-- > 0;) {
        const Node& node = m_nodes[index];
        if (node.sums.count == 0 && !totals[index])
            continue;
        const std::int64_t known = saturatingSum(node.sums.self, totals[index].value_or(0));
        const std::int64_t total = node.sums.hasIncomplete ? std::max(node.sums.measured, known) : node.sums.measured;
        totals[index] = total;
        if (index != MergedTree::root)
            totals[node.parent] = saturatingSum(totals[node.parent].value_or(0), total);
    }
    return totals;
}

void TreeGrower::finish(MergedTree& tree, const std::function<std::string_view(std::uint32_t function)>& nameOf,
                        const Progress& progress) const
{
    const std::vector<std::optional<std::int64_t>> total = totals();
    std::vector<std::uint32_t> byParent;
    for (std::uint32_t node = 1; node < m_nodes.size(); ++node) {
        if (total[node])
            byParent.push_back(node);
    }
    std::ranges::sort(byParent, [&](std::uint32_t a, std::uint32_t b) {
        if (m_nodes[a].parent != m_nodes[b].parent)
            return m_nodes[a].parent < m_nodes[b].parent;
        if (total[a] != total[b])
            return total[a] > total[b];
        return nameOf(m_nodes[a].function) < nameOf(m_nodes[b].function);
    });

    // Each is a node that is still to be placed, and where its parent is in the tree.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> pending;
    const auto addChildren = [&](std::uint32_t node, std::uint32_t place) {
        const auto children =
            std::ranges::equal_range(byParent, node, {}, [this](std::uint32_t child) { return m_nodes[child].parent; });
        for (auto child = children.end(); child != children.begin();)
            pending.emplace_back(*--child, place);
    };

    std::unordered_map<std::uint32_t, std::uint32_t> functions;
    tree.nodes[MergedTree::root].total = total[MergedTree::root].value_or(0);
    addChildren(MergedTree::root, MergedTree::root);
    while (!pending.empty()) {
        progress.throwIfCancelled();
        const auto [grown, parent] = pending.back();
        pending.pop_back();
        const Node& node = m_nodes[grown];
        const auto [function, isNew] = functions.try_emplace(node.function, std::uint32_t(tree.functions.size()));
        if (isNew)
            tree.functions.emplace_back(nameOf(node.function));

        const auto place = std::uint32_t(tree.nodes.size());
        tree.nodes.push_back({.parent = parent,
                              .end = place + 1,
                              .depth = tree.nodes[parent].depth + 1,
                              .function = function->second,
                              .count = node.sums.count,
                              .measured = node.sums.measured,
                              .self = node.sums.self,
                              .total = total[grown].value_or(0)});
        addChildren(grown, place);
    }

    for (std::size_t index = tree.nodes.size(); index-- > 1;) {
        MergedTree::Node& parent = tree.nodes[tree.nodes[index].parent];
        parent.end = std::max(parent.end, tree.nodes[index].end);
    }
}

} // namespace tickscope
