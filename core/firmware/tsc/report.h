#pragma once

#include "table/analysis.h"

#include <string>

namespace tickscope {

/// The report of tsc_stats.py, for a TSC event log.
std::string tscReport(const Query& query);

} // namespace tickscope
