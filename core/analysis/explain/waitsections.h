#pragma once

#include "analysis/explain/explanation.h"
#include "model/kernel/records.h"

namespace tickscope {

/// Adds all that the trace says of a wait: its stages, why its timer was late, who had the CPU, and its wake chain.
void addWaitSections(Explanation& explanation, const Query& query, const kernel::Thread& thread,
                     const kernel::Wait& wait);

/// Adds who woke the thread, who woke that one and so on, with the arrows to draw. Adds nothing if no waker is known.
void addWakeChain(Explanation& explanation, const Query& query, const kernel::Thread& thread, const kernel::Wait& wait);

} // namespace tickscope
