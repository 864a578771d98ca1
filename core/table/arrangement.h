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

    /// The rows of a tree whose subtrees are not shown.
    std::set<std::uint32_t> folded;

    bool changesNothing() const { return !sortColumn && filter.empty() && folded.empty(); }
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
