#pragma once

#include "cut/cut.h"

namespace tickscope {

/// Whether Chrome's format has events for what the row holds.
bool fitsJson(const Row& row);

/// A call or a span that reaches into the range is written whole, so that its duration stays true.
void writeJsonCut(const Trace& trace, TimeRange range, Output& output, const Progress& progress);

} // namespace tickscope
