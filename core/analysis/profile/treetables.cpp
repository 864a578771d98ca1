#include "analysis/profile/treetables.h"

#include "analysis/profile/treecolumns.h"
#include "base/text.h"
#include "table/treegrower.h"

#include <fmt/format.h>

namespace tickscope {

using namespace treecolumn;

namespace {

/// Every node has a path of callers of its own, so without a limit the tree would grow with the square of the depth.
constexpr std::uint32_t mostCallerLevels = 32;

const TableColumn& totalColumn(const MergedTree& tree)
{
    if (tree.isTimed())
        return totalTime;
    return tree.weight == Weight::Samples ? totalCount : totalCalls;
}

const TableColumn& ownColumn(const MergedTree& tree)
{
    if (tree.isTimed())
        return ownTime;
    return tree.weight == Weight::Samples ? ownCount : ownCalls;
}

/// Where the weights are counts themselves, a count beside them would say nothing.
TableColumns withCount(TableColumns columns, const MergedTree& tree)
{
    if (tree.isTimed())
        columns.push_back(countColumn);
    return columns;
}

Cells withCount(Cells cells, const MergedTree& tree, std::int64_t count)
{
    if (tree.isTimed())
        cells.emplace_back(count);
    return cells;
}

Cell shareOf(const MergedTree& tree, std::int64_t weight)
{
    return percentOf(weight, tree.nodes[MergedTree::root].total);
}

Table tableOf(const MergedTree& tree, std::string name, TableColumns columns, std::shared_ptr<const TableRows> rows)
{
    return {.name = std::move(name),
            .columns = std::move(columns),
            .rows = std::move(rows),
            .timeUnit = tree.trace->unit,
            .note = tree.note,
            .caveat = tree.isTimed() ? clockCaveat(*tree.trace) : "",
            .trace = tree.trace};
}

class TopDownRows : public MergedRows {
public:
    explicit TopDownRows(MergedTreePointer tree)
        : m_tree(std::move(tree))
    {
    }

    std::size_t size() const override { return m_tree->nodes.size() - 1; }
    Cells cells(std::size_t row) const override
    {
        const MergedTree::Node& node = m_tree->nodes[row + 1];
        const auto self = node.count > 0 ? std::optional(node.self) : std::nullopt;
        return withCount({m_tree->functions[node.function], node.total, shareOf(*m_tree, node.total), integerCell(self),
                          integerCell(node.depth - 1)},
                         *m_tree, node.count);
    }
    NodePattern patternOf(std::size_t row) const override
    {
        const auto path = m_tree->pathOf(std::uint32_t(row + 1));
        return {{path.begin(), path.end()}};
    }

protected:
    MergedTreePointer m_tree;
};

/// Its tree is the inverted one, in which a path leads from a function out to its callers.
class BottomUpRows : public TopDownRows {
public:
    using TopDownRows::TopDownRows;

    Cells cells(std::size_t row) const override
    {
        const MergedTree::Node& node = m_tree->nodes[row + 1];
        return {m_tree->functions[node.function], node.total, shareOf(*m_tree, node.total),
                integerCell(node.depth - 1)};
    }
    NodePattern patternOf(std::size_t row) const override
    {
        const auto path = m_tree->pathOf(std::uint32_t(row + 1));
        return {{path.rbegin(), path.rend()}, true};
    }
};

MergedTreePointer inverted(const MergedTree& tree, const Progress& progress)
{
    TreeGrower grower;
    for (std::uint32_t index = 1; index < tree.nodes.size(); ++index) {
        progress.throwIfCancelled();
        const std::int64_t self = tree.nodes[index].self;
        std::uint32_t grown = MergedTree::root;
        std::uint32_t node = index;
        for (std::uint32_t level = 0; self > 0 && node != MergedTree::root && level < mostCallerLevels; ++level) {
            grown = grower.childOf(grown, tree.nodes[node].function);
            ++grower[grown].count;
            grower[grown].measured = saturatingSum(grower[grown].measured, self);
            node = tree.nodes[node].parent;
        }
    }

    auto result = std::make_shared<MergedTree>(
        MergedTree{.trace = tree.trace, .weight = tree.weight, .range = tree.range, .note = tree.note});
    grower.finish(
        *result, [&](std::uint32_t function) { return std::string_view(tree.functions[function]); }, progress);
    return result;
}

struct FunctionTotal {
    std::uint32_t function = 0;
    std::int64_t count = 0;
    std::int64_t self = 0;
    std::int64_t total = 0;
};

/// Sums up nodes by a function that the caller picks for each.
class Tally {
public:
    explicit Tally(const MergedTree& tree)
        : m_tree(tree)
        , m_entries(tree.functions.size())
    {
    }

    /// Takes nodes in preorder.
    void add(std::uint32_t function, std::uint32_t node)
    {
        Entry& entry = m_entries[function];
        const MergedTree::Node& added = m_tree.nodes[node];
        entry.isMet = true;
        entry.sums.function = function;
        entry.sums.count += added.count;
        entry.sums.self = saturatingSum(entry.sums.self, added.self);
        if (entry.guard.isOutermost(m_tree, node))
            entry.sums.total = saturatingSum(entry.sums.total, added.total);
    }

    /// The greatest of that figure comes first.
    std::vector<FunctionTotal> sortedBy(std::int64_t FunctionTotal::*figure) const
    {
        std::vector<FunctionTotal> all;
        for (const Entry& entry : m_entries) {
            if (entry.isMet)
                all.push_back(entry.sums);
        }
        std::ranges::sort(all, {}, [&](const FunctionTotal& sums) {
            return std::tuple(-(sums.*figure), -sums.total, std::string_view(m_tree.functions[sums.function]));
        });
        return all;
    }

private:
    struct Entry {
        FunctionTotal sums;
        RecursionGuard guard;
        bool isMet = false;
    };

    const MergedTree& m_tree;
    std::vector<Entry> m_entries;
};

std::vector<FunctionTotal> functionTotals(const MergedTree& tree)
{
    Tally tally(tree);
    for (std::uint32_t node = 1; node < tree.nodes.size(); ++node)
        tally.add(tree.nodes[node].function, node);
    return tally.sortedBy(&FunctionTotal::self);
}

class FunctionTotalRows : public MergedRows {
public:
    explicit FunctionTotalRows(MergedTreePointer tree)
        : m_tree(std::move(tree))
        , m_totals(functionTotals(*m_tree))
    {
    }

    std::size_t size() const override { return m_totals.size(); }
    Cells cells(std::size_t row) const override
    {
        const FunctionTotal& sums = m_totals[row];
        return withCount({m_tree->functions[sums.function], sums.self, sums.total, shareOf(*m_tree, sums.total)},
                         *m_tree, sums.count);
    }
    NodePattern patternOf(std::size_t row) const override
    {
        return {{m_tree->functions[m_totals[row].function]}, true};
    }

private:
    MergedTreePointer m_tree;
    std::vector<FunctionTotal> m_totals;
};

class NeighbourRows : public MergedRows {
public:
    NeighbourRows(MergedTreePointer tree, std::string function)
        : m_tree(std::move(tree))
        , m_function(std::move(function))
    {
        Tally callers(*m_tree);
        Tally callees(*m_tree);
        for (std::uint32_t node = 1; node < m_tree->nodes.size(); ++node) {
            const std::uint32_t parent = m_tree->nodes[node].parent;
            if (parent == MergedTree::root)
                continue;
            if (m_tree->nameOf(node) == m_function)
                callers.add(m_tree->nodes[parent].function, node);
            if (m_tree->nameOf(parent) == m_function)
                callees.add(m_tree->nodes[node].function, node);
        }
        m_neighbours = callers.sortedBy(&FunctionTotal::total);
        m_callerCount = m_neighbours.size();
        std::ranges::copy(callees.sortedBy(&FunctionTotal::total), std::back_inserter(m_neighbours));
    }

    std::size_t size() const override { return m_neighbours.size(); }
    Cells cells(std::size_t row) const override
    {
        const FunctionTotal& sums = m_neighbours[row];
        return withCount(
            {row < m_callerCount ? "caller" : "callee", nameAt(row), sums.total, shareOf(*m_tree, sums.total)}, *m_tree,
            sums.count);
    }
    NodePattern patternOf(std::size_t row) const override
    {
        return row < m_callerCount ? NodePattern{{nameAt(row), m_function}, true}
                                   : NodePattern{{m_function, nameAt(row)}, true};
    }

private:
    const std::string& nameAt(std::size_t row) const { return m_tree->functions[m_neighbours[row].function]; }

    MergedTreePointer m_tree;
    std::string m_function;
    std::vector<FunctionTotal> m_neighbours;
    std::size_t m_callerCount = 0;
};

} // namespace

Table topDownTable(const MergedTreePointer& tree)
{
    const TableColumns columns{functionColumn, totalColumn(*tree), shareColumn, ownColumn(*tree), depthColumn};
    Table table = tableOf(*tree, "top-down", withCount(columns, *tree), std::make_shared<TopDownRows>(tree));
    table.layout.tree = {table.indexOf(depthColumn), table.indexOf(functionColumn)};
    table.leadWith(withCount({functionColumn, totalColumn(*tree), shareColumn, ownColumn(*tree)}, *tree));
    return table;
}

Table bottomUpTable(const MergedTreePointer& tree, const Progress& progress)
{
    const MergedTreePointer callers = inverted(*tree, progress);
    TableColumn own = ownColumn(*tree);
    own.words.definition = "What the function at the top of its branch has of its own, by way of these callers";
    Table table = tableOf(*tree, "bottom-up", {functionColumn, own, shareColumn, depthColumn},
                          std::make_shared<BottomUpRows>(callers));

    TreeLayout layout{table.indexOf(depthColumn), table.indexOf(functionColumn)};
    callers->forEachChild(MergedTree::root, [&](std::uint32_t node) { layout.foldedAtFirst.insert(node - 1); });
    table.layout.tree = std::move(layout);
    if (std::ranges::count(callers->nodes, mostCallerLevels, &MergedTree::Node::depth) > 0)
        table.note = trimmed(fmt::format("{} Callers are followed for {} levels.", table.note, mostCallerLevels));
    return table;
}

Table functionTotalsTable(const MergedTreePointer& tree)
{
    const TableColumns columns{functionColumn, ownColumn(*tree), totalColumn(*tree), shareColumn};
    return tableOf(*tree, "profile", withCount(columns, *tree), std::make_shared<FunctionTotalRows>(tree));
}

Table neighboursTable(const MergedTreePointer& tree, const std::string& function)
{
    const TableColumns columns{relationColumn, functionColumn, totalColumn(*tree), shareColumn};
    Table table = tableOf(*tree, "callers", withCount(columns, *tree), std::make_shared<NeighbourRows>(tree, function));
    if (table.rowCount() == 0)
        table.note = fmt::format("{} has no caller and no callee in the range.", excerpt(function));
    return table;
}

} // namespace tickscope
