#pragma once

#include "analysis/kernel/common.h"

namespace tickscope {

extern const OptionSpec irqThresholdOption;
extern const OptionSpec softirqThresholdOption;
extern const OptionSpec wakeupThresholdOption;

/// What an interrupt must last longer than to be a latency highlight. Unset if it never is one, as on a
/// clock without a unit.
std::optional<Nanos> thresholdFor(const kernel::Activity& activity, const Query& query);

/// The interrupts over their threshold that begin in the range, by time.
std::vector<kernel::Interrupt> findSlowInterrupts(const Query& query);

/// What a wakeup cost its thread: from when its timer was due, if one woke it, until it ran.
/// Unset for a wait that did not end in a run, and for a new thread's first.
std::optional<TimeRange> sufferedDelay(const kernel::Wakeup& wakeup);

} // namespace tickscope
