#pragma once

#include "analysis/scheduling/occupancy.h"

#include <vector>

namespace tickscope {

/// What one interrupt did to others.
struct IrqEffects {
    /// What it ran on top of.
    std::vector<Share> interrupted;
    std::vector<Share> nested;
    /// The threads that waited for its CPU meanwhile, each with the wait as its location.
    std::vector<Share> waiting;
};

/// `irq` is a span of an interrupt's lane.
IrqEffects effectsOf(const Trace& trace, const kernel::ActivitySpan& irq);
Table tableOfEffects(const Trace& trace, const kernel::ActivitySpan& irq, const IrqEffects& effects);

} // namespace tickscope
