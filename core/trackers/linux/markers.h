#pragma once

#include "trackers/system/event.h"

#include <string_view>

namespace tickscope::tracepoint {

/// What a program meant by the text that it wrote to trace_marker: one of atrace's forms, like "B|pid|name", or else
/// only a tick.
kernel::Payload interpretMarker(std::string_view text, NameTable& names);

} // namespace tickscope::tracepoint
