#pragma once

#include "table/explanation.h"

namespace tickscope {

/// Adds what a call's time went to, if the item is a complete call that calls others. A step of a counter that lasts
/// exactly as long as an outermost call, as a frame's time does, stands for that call.
void addCallSection(Explanation& explanation, const Trace& trace, const Location& item);

} // namespace tickscope
