#pragma once

#include "formats/ctf/recording.h"
#include "formats/format.h"

namespace tickscope::ctf {

/// Makes the tracks and rows of a recording by LTTng or perf.
void loadLinuxEvents(const Recording& recording, const ReadRequest& request, Progress& progress, TraceBuilder& trace);

} // namespace tickscope::ctf
