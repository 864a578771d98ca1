#pragma once

#include "analysis/events/eventview.h"
#include "cut/ftracewriter.h"

#include <vector>

namespace tickscope {

/// The event in view, as a line to write.
KernelLine lineOf(const Trace& trace, EventView& event);

/// The events that began the interrupts, the work, the timers and the like that lasted from before the time until it
/// or longer, in their order.
std::vector<KernelLine> findBeginsOpenAt(const Trace& trace, Nanos time);

/// The events that ended those that had begun by that time, and went on after it.
std::vector<KernelLine> findEndsOpenAt(const Trace& trace, Nanos time);

/// The events that gave each counter the value that it has at that time.
std::vector<KernelLine> findCounterValuesAt(const Trace& trace, Nanos time);

} // namespace tickscope
