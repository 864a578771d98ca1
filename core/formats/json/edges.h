#pragma once

#include "formats/json/slices.h"

#include <vector>

namespace tickscope::json {

/// Makes slices of one thread's begins and ends, which are in the file's order, and appends them.
/// Returns whether their depths say how they nest.
bool pairEdges(std::vector<Edge> edges, Column<Slice>& slices, Trace& trace);

} // namespace tickscope::json
