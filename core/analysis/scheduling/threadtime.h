#pragma once

#include "analysis/scheduling/occupancy.h"

#include <string_view>
#include <vector>

namespace tickscope {

/// What a thread was doing. Its shares are listed in this order.
enum class ThreadState : std::uint8_t { Running, Interrupted, Waiting, Blocked, Asleep, Exited, Unknown };

std::string_view stateName(ThreadState state);

/// A part of a thread's time. The share is of what interrupted it, what it waited behind, or what woke it.
struct StateShare {
    ThreadState state;
    Share share;
};

/// Where the thread's time went. The shares add up to the range's length.
std::vector<StateShare> threadTime(const Trace& trace, const kernel::Thread& thread, TimeRange range,
                                   const Progress& progress);
Table tableOfThreadTime(const Trace& trace, const std::vector<StateShare>& shares, TimeRange range);

} // namespace tickscope
