#pragma once

#include "cut/ftracewriter.h"

/// The events that a cut gains at its two ends, so that what was under way there keeps its time within it.
namespace tickscope {

/// Who ran, waited and was blocked; open interrupts and spans; C-states, frequencies and CPUs that were offline.
void writeStateAtStart(const Trace& trace, Nanos time, FtraceWriter& writer);

/// Ends the open spans, proves or disproves the last runs, and gives the threads their last names.
void writeStateAtEnd(const Trace& trace, TimeRange range, FtraceWriter& writer);

} // namespace tickscope
