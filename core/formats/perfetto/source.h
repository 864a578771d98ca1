#pragma once

#include "formats/perfetto/recording.h"
#include "model/tracebuilder.h"

#include <memory>

namespace tickscope::perfetto {

/// The source belongs to that trace, and must not outlast it.
std::unique_ptr<EventSource> makeSource(std::unique_ptr<const Recording> recording, TraceBuilder& trace);

} // namespace tickscope::perfetto
