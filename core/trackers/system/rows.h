#pragma once

#include "model/kernel/records.h"
#include "model/tracebuilder.h"
#include "trackers/system/processrows.h"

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
/// With `processes`, each process's threads, spans and counters stand beneath it.
void addRows(TraceBuilder& trace, Records& records, std::vector<NamedCounter> counters, ProcessRows* processes);

} // namespace tickscope::kernel
