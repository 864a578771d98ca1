#pragma once

#include "base/progress.h"
#include "table/table.h"

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace tickscope {

/// How the user has sorted, filtered and folded a table.
struct Arrangement {
    std::optional<std::size_t> sortColumn;
    bool isDescending = false;

    /// A row is shown if each word of this is in one of its cells, in upper or lower case.
    std::string filter;

    /// The rows of a tree that the user has folded, or unfolded where they were folded at first.
    std::set<std::uint32_t> toggled;

    /// Whether the row's subtree is not shown.
    bool isFolded(const TreeLayout& tree, std::uint32_t row) const
    {
        return tree.foldedAtFirst.contains(row) != toggled.contains(row);
    }

    bool changesNothingOf(const Table& table) const
    {
        const bool startsFolded = table.layout.tree && !table.layout.tree->foldedAtFirst.empty();
        return !sortColumn && filter.empty() && toggled.empty() && !startsFolded;
    }
};

/// The rows to show, in order. Empty cells come last, whichever way the sort goes.
std::vector<std::uint32_t> arrangeRows(const Table& table, const Arrangement& arrangement, const Progress& progress);

/// One line under a table.
struct Total {
    /// "Threads: 21.8 % of 4 CPUs".
    std::string label;

    /// The sums of the columns that have one. The label has the percentage.
    Cells cells;
};

/// A total for each group of the rows; `rows` is null for all. Empty for a table that has no totals.
std::vector<Total> totalsOf(const Table& table, const std::vector<std::uint32_t>* rows);

} // namespace tickscope
