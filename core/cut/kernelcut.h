#pragma once

#include "cut/cut.h"

namespace tickscope {

/// Returns how many events it left out, as they are not the kernel's.
std::int64_t writeKernelCut(const Trace& trace, TimeRange range, Output& output, const Progress& progress);

} // namespace tickscope
