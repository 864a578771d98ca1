#pragma once

#include "formats/format.h"
#include "formats/perfetto/recording.h"
#include "trackers/system/processrows.h"

namespace tickscope::perfetto {

/// Adds all events but ftrace's, and their rows, to a trace that has those already.
void loadOtherEvents(Recording& recording, const ReadRequest& request, Progress& progress, ProcessRows& processes,
                     TraceBuilder& trace);

} // namespace tickscope::perfetto
