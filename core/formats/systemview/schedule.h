#pragma once

#include "formats/systemview/recording.h"

namespace tickscope::systemview {

/// Makes the trace's tracks and rows. The recording must have been surveyed.
void buildSchedule(const Recording& recording, TraceBuilder& trace, Progress& progress);

} // namespace tickscope::systemview
