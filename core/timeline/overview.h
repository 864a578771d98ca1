#pragma once

#include "model/trace.h"
#include "timeline/pixels.h"

namespace tickscope {

/// How busy the trace is in each column, from 0 to 1: its CPUs' load where that is known, else its events' density.
std::vector<float> loadProfile(const Trace& trace, const PixelScale& scale);

} // namespace tickscope
