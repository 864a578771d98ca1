#pragma once

#include "formats/systemview/recording.h"

namespace tickscope::systemview {

/// Makes the trace's tracks and rows. The recording must have been surveyed.
void buildSchedule(const Recording& recording, unsigned threads, std::size_t pieceBytes, TraceBuilder& trace,
                   Progress& progress);

} // namespace tickscope::systemview
