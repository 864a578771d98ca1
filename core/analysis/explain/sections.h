#pragma once

#include "analysis/explain/explanation.h"
#include "analysis/scheduling/occupancy.h"

#include <vector>

namespace tickscope {

/// " at priority 3", " at priorities 1 to 3", or nothing.
std::string priorityText(const std::optional<Priorities>& priorities);

/// A share, with the label and the colour of whoever it belongs to.
Explanation::Part partOf(const Share& share);
std::vector<Explanation::Part> partsOf(const std::vector<Share>& shares);

/// Does nothing if the row is unset, or in the cast already.
void addToCast(Explanation& explanation, std::optional<RowId> row);

/// Adds the thread or the interrupt with the first of the shares, which are sorted.
void addLargestToCast(Explanation& explanation, const std::vector<Share>& shares);

/// Gives a section its figures to export. The table's note becomes the section's hint, unless it has one.
void attachTable(Explanation::Section& section, Table table, const Trace& trace);

} // namespace tickscope
