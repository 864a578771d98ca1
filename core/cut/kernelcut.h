#pragma once

#include "cut/cut.h"

namespace tickscope {

void writeKernelCut(const Trace& trace, TimeRange range, Output& output, const Progress& progress);

} // namespace tickscope
