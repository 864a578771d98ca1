#pragma once

#include "base/progress.h"
#include "formats/tracex/dump.h"
#include "model/tracebuilder.h"

#include <optional>

namespace tickscope::tracex {

/// Makes the trace's tracks and rows. With no rate, its times are in ticks.
void buildSchedule(const Dump& dump, std::optional<std::int64_t> hertz, TraceBuilder& trace, const Progress& progress);

} // namespace tickscope::tracex
