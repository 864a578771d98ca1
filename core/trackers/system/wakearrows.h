#pragma once

#include "model/kernel/records.h"

namespace tickscope::kernel {

/// Finds the arrows from wakers to the threads that they woke. The records must have their rows, and outlive it.
FlowFinder wakeArrowFinder(const Records& records);

} // namespace tickscope::kernel
