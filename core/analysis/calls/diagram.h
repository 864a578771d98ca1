#pragma once

#include "analysis/calls/scenarioset.h"
#include "table/diagram.h"

#include <cstddef>

namespace tickscope {

/// Past `mostBoxes`, deep subtrees are folded into their parents, which say so.
Diagram makeDiagram(const ScenarioSet& scenarioSet, std::size_t scenario, std::size_t mostBoxes = std::size_t(-1));

} // namespace tickscope
