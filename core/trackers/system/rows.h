#pragma once

#include "model/kernel/records.h"
#include "model/trace.h"

#include <optional>

namespace tickscope::kernel {

struct NamedCounter {
    const CounterTrack* track;
    std::string name;
    std::string unit;
    /// The process that a marker's counter belongs to.
    std::optional<std::int64_t> pid;
};

/// Lays a kernel trace's finished tracks out as timeline rows, and gives the trace its wake arrows.
void addRows(Trace& trace, Records& records, std::vector<NamedCounter> counters);

} // namespace tickscope::kernel
