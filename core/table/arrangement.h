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

/// The sums of the rows that count in a total; `rows` is null for all. Empty for a table that has no total.
Cells totalOf(const Table& table, const std::vector<std::uint32_t>* rows);

} // namespace tickscope
