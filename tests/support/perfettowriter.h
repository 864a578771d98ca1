#pragma once

#include "io/output.h"
#include "model/trace.h"

#include <string>

namespace tickscope {

struct PerfettoForm {
    /// Whether switches and wakings are in the parallel lists.
    bool isCompact = false;
    bool usesZlib = false;
    /// Whether all the bundles of one CPU come before any of the next.
    bool isCpuByCpu = false;
    std::size_t eventsInBundle = 600;
};

/// Writes the events of a kernel's text as Perfetto would have recorded them. The trace must have its source.
void writeAsPerfetto(const Trace& trace, const PerfettoForm& form, Output& output);
std::string asPerfetto(const Trace& trace, const PerfettoForm& form);

/// The frame timeline that Android would have for the app of the kernel sample, which marks each frame in flight.
std::string framePacketsOf(const Trace& trace);

/// A few of each packet that is not ftrace's: track events, counters and a log. They begin at that time.
std::string appPackets(Nanos start);

} // namespace tickscope
