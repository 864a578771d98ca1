#pragma once

#include "model/kernel/records.h"
#include "model/tracebuilder.h"

#include <optional>

namespace tickscope::kernel {

struct NamedCounter {
    const CounterTrack* track;
    std::string name;
    ValueUnit unit = ValueUnit::None;
    /// The process that a marker's counter belongs to.
    std::optional<std::int64_t> pid;
};

/// Lays a kernel trace's finished tracks out as timeline rows, and gives the trace its wake arrows.
void addRows(TraceBuilder& trace, Records& records, std::vector<NamedCounter> counters);

} // namespace tickscope::kernel
