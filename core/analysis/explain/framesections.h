#pragma once

#include "model/displayframes.h"
#include "table/analysis.h"
#include "table/explanation.h"

namespace tickscope {

/// The actual frame that the item is. Null if it is none.
const DisplayFrame* findFrame(const Trace& trace, const Location& item);

/// "MainActivity#50010", without the package that Android puts before it, or "the display".
std::string layerTitle(const Trace& trace, const DisplayFrame& frame);
/// "took 74 ms, against an expected 16.6 ms, and ended 58 ms late: the app was late". `expected` may be null.
std::string describeFrame(const DisplayFrame& frame, const DisplayFrame* expected, TimeUnit unit);

/// The outermost calls of the frame's process that have its token in their name, the longest first.
std::vector<Location> findCallsOfFrame(const Query& query, const DisplayFrame& frame);

/// Says how the frame compares with its expected one, and where its calls spent their time. If it has none, those
/// of its process's main thread that lie within it stand in.
Explanation explainFrame(const Query& query, const DisplayFrame& frame, const std::vector<Location>& calls);

} // namespace tickscope
