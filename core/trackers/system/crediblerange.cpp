#include "trackers/system/crediblerange.h"

#include "base/column.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <ranges>
#include <vector>

namespace tickscope::kernel {

namespace {

/// The earliest that a longest run of stamps in order can end, where the run may skip others.
template <typename Stamps, typename IsBefore>
Nanos endOfLongestOrder(const Stamps& stamps, IsBefore isBefore)
{
    // For each length, the best end that a run of that length has so far.
    Column<Nanos> ends;
    for (const Nanos stamp : stamps) {
        if (ends.empty() || !isBefore(stamp, ends.back()))
            ends.append(stamp);
        else
            *std::ranges::upper_bound(ends, stamp, isBefore) = stamp;
    }
    return ends.back();
}

/// A part of the file that is merely misplaced joins on to the rest, stamp by stamp. `outside` must be sorted.
TimeRange widenByNearStamps(TimeRange inOrder, const std::vector<Nanos>& outside)
{
    const Nanos longestStep = inOrder.length();
    TimeRange range = inOrder;
    for (const Nanos stamp : outside) {
        if (stamp > range.end && stamp - range.end <= longestStep)
            range.end = stamp;
    }
    for (const Nanos stamp : outside | std::views::reverse) {
        if (stamp < range.begin && range.begin - stamp <= longestStep)
            range.begin = stamp;
    }
    return range;
}

} // namespace

std::optional<TimeRange> findCredibleRange(std::span<const Nanos> stamps)
{
    if (stamps.empty())
        return std::nullopt;
    const Nanos firstInOrder = endOfLongestOrder(stamps | std::views::reverse, std::greater());
    const Nanos lastInOrder = endOfLongestOrder(stamps, std::less());
    const TimeRange inOrder{firstInOrder, lastInOrder};
    if (inOrder.length() <= 0)
        return std::nullopt;

    std::vector<Nanos> outside;
    std::ranges::copy_if(stamps, std::back_inserter(outside), [&](Nanos stamp) { return !inOrder.contains(stamp); });
    std::ranges::sort(outside);
    const TimeRange range = widenByNearStamps(inOrder, outside);

    const auto damaged = std::ranges::count_if(outside, [&](Nanos stamp) { return !range.contains(stamp); });
    const bool areMostCredible = 2 * damaged < std::ssize(stamps);
    if (!areMostCredible)
        return std::nullopt;
    return range;
}

} // namespace tickscope::kernel
