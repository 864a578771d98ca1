#pragma once

#include "analysis/scheduling/occupancy.h"

#include <string_view>
#include <vector>

namespace tickscope {

/// A share of a thread's time, in a state: "running", "interrupted" (by it), "waiting" (behind it), "blocked" or
/// "asleep" (until it woke the thread), "exited" or "unknown".
struct StateShare {
    std::string_view state;
    Share share;
};

/// They add up to the range's length.
std::vector<StateShare> threadTime(const Trace& trace, const kernel::Thread& thread, TimeRange range,
                                   const Progress& progress);
Table tableOfThreadTime(const Trace& trace, std::vector<StateShare> shares, TimeRange range);

} // namespace tickscope
