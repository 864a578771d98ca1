#pragma once

#include "table/analysis.h"
#include "timeline/pixels.h"

namespace tickscope {

/// What a trace is: format, range, event count, the format's own facts, and problems.
std::vector<Fact> describeTrace(const Trace& trace);

/// How busy the trace is in each column, from 0 to 1: its CPUs' load where that is known, else its events' density.
std::vector<float> loadProfile(const Trace& trace, const PixelScale& scale);

} // namespace tickscope
