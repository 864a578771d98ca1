#pragma once

#include "analysis/calls/scenarioset.h"
#include "io/output.h"

#include <string>

namespace tickscope {

/// The report of bufferanalysis.py, for a ring-buffer trace.
void writeScenarioReport(const Query& query, Output& output);
std::string scenarioGraph(const Query& query);

} // namespace tickscope
