#pragma once

#include "model/row.h"

#include <vector>

namespace tickscope {

FlowFinder flowFinderOf(std::vector<Flow> flows);

/// Finds the flows of both. Either may be unset.
FlowFinder joinedFlowFinder(FlowFinder first, FlowFinder second);

} // namespace tickscope
