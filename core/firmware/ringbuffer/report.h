#pragma once

#include "analysis/calls/scenarioset.h"
#include "io/output.h"

#include <string>

namespace tickscope {

/// Writes the report of bufferanalysis.py, for a ring-buffer trace.
void writeScenarioReport(const Query& query, Output& output);

/// Makes the Graphviz source that the script draws: every scenario, and a table of the functions.
std::string scenarioGraph(const Query& query);

} // namespace tickscope
