#pragma once

#include "formats/format.h"
#include "formats/perfetto/recording.h"
#include "trackers/system/processrows.h"

#include <memory>

namespace tickscope::perfetto {

/// Makes a kernel trace of the recording's ftrace events, and returns the groups of its rows. It starts the trace over
/// if it needs hindsight, so nothing may have been added to that yet.
std::unique_ptr<ProcessRows> loadBundles(Recording& recording, const ReadRequest& request, Input& input,
                                         TraceBuilder& trace);

/// With the names that the recording has for them.
std::unique_ptr<ProcessRows> makeProcessRows(const Recording& recording, TraceBuilder& trace);

} // namespace tickscope::perfetto
