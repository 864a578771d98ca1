#pragma once

#include "model/countertrack.h"

#include <algorithm>

namespace tickscope {

/// Calls `visit(value, lasting)` for the value that holds as the range begins, and for each that begins within it.
/// A value lasts until the counter's next point, and the last one until `lastEnd`.
template <typename Visitor>
void forEachCounterStep(const CounterTrack& counter, TimeRange range, Nanos lastEnd, Visitor visit)
{
    const std::size_t firstInRange = counter.seek(range.begin);
    for (std::size_t number = firstInRange > 0 ? firstInRange - 1 : 0; number < counter.size(); ++number) {
        const CounterTrack::Point point = counter.point(number);
        if (point.time > range.end)
            break;
        if (!point.hasValue())
            continue;

        const bool isLast = number + 1 == counter.size();
        const Nanos until = isLast ? std::max(point.time, lastEnd) : counter.point(number + 1).time;
        visit(point.value, TimeRange{point.time, until});
    }
}

} // namespace tickscope
