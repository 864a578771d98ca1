#pragma once

#include "kernel/records.h"
#include "model/trace.h"

namespace tickscope::kernel {

struct NamedCounter {
    const CounterTrack* track;
    std::string name;
    std::string unit;
};

/// Lays a kernel trace's finished tracks out as timeline rows, and gives the trace its wake arrows.
void addRows(Trace& trace, Records& records, std::vector<NamedCounter> counters);

} // namespace tickscope::kernel
