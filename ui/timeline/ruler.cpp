#include "timeline/ruler.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tickscope {

namespace {

Nanos roundedDown(Nanos time, Nanos step)
{
    return time - ((time % step) + step) % step;
}

} // namespace

Ruler makeRuler(TimeRange view, TimeUnit unit, int mostMarks)
{
    constexpr Nanos largestDecade = 1'000'000'000'000'000'000;
    const Nanos least = view.length() / std::max(2, mostMarks) + 1;
    Nanos decade = 1;
    int decimals = 9;
    for (; decade < largestDecade && decade * 5 < least; --decimals)
        decade *= 10;
    const Nanos step = decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : 5);

    Ruler ruler;
    constexpr Nanos mostDigits = 10'000'000;
    if (std::max(std::abs(view.begin), std::abs(view.end)) / decade >= mostDigits) {
        Nanos thousand = 1000;
        while (thousand <= decade * 10)
            thousand *= 1000;
        ruler.origin = roundedDown(view.begin, thousand);
    }

    for (Nanos time = roundedDown(view.begin, step); time <= view.end; time = saturatingSum(time, step)) {
        if (time < view.begin)
            continue;
        if (ruler.origin)
            ruler.marks.push_back({time, "+" + formatRoundDuration(time - *ruler.origin, unit)});
        else if (unit == TimeUnit::Ticks || decimals <= 0 || (view.begin >= 0 && view.end < nanosPerSecond))
            ruler.marks.push_back({time, formatRoundDuration(time, unit)});
        else
            ruler.marks.push_back({time, formatScaled(time / decade, decimals) + " s"});
    }

    return ruler;
}

} // namespace tickscope
