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

/// The smallest of 1, 2 and 5 decades that is at least `least`.
Nanos roundStep(Nanos decade, Nanos least)
{
    if (least <= decade)
        return decade;
    if (least <= 2 * decade)
        return 2 * decade;
    return 5 * decade;
}

/// A round time to count from, if whole stamps would need too many digits.
std::optional<Nanos> originFor(TimeRange view, Nanos decade)
{
    constexpr Nanos tooManyDecades = 10'000'000;
    if (std::max(std::abs(view.begin), std::abs(view.end)) / decade < tooManyDecades)
        return std::nullopt;

    Nanos powerOfThousand = 1000;
    while (powerOfThousand <= decade * 10)
        powerOfThousand *= 1000;
    return roundedDown(view.begin, powerOfThousand);
}

} // namespace

Ruler makeRuler(TimeRange view, TimeUnit unit, int mostMarks)
{
    constexpr Nanos largestDecade = 1'000'000'000'000'000'000;
    const Nanos least = view.length() / std::max(2, mostMarks) + 1;
    Nanos decade = 1;
    int decimals = 9;
    while (decade < largestDecade && decade * 5 < least) {
        decade *= 10;
        --decimals;
    }
    const Nanos step = roundStep(decade, least);

    const bool isInFirstSecond = view.begin >= 0 && view.end < nanosPerSecond;
    const bool needsDecimalSeconds = unit != TimeUnit::Ticks && decimals > 0 && !isInFirstSecond;

    Ruler ruler{.origin = originFor(view, decade)};
    for (Nanos time = roundedDown(view.begin, step); time <= view.end; time = saturatingSum(time, step)) {
        if (time < view.begin)
            continue;
        if (ruler.origin)
            ruler.marks.push_back({time, "+" + formatRoundDuration(time - *ruler.origin, unit)});
        else if (!needsDecimalSeconds)
            ruler.marks.push_back({time, formatRoundDuration(time, unit)});
        else
            ruler.marks.push_back({time, formatScaled(time / decade, decimals) + " s"});
    }

    return ruler;
}

void spreadCallouts(std::span<Callout> callouts, double leftEdge, double rightEdge)
{
    for (Callout& callout : callouts) {
        callout.left = std::max(callout.point - callout.width / 2, leftEdge);
        leftEdge = callout.left + callout.width;
    }
    for (auto callout = callouts.rbegin(); callout != callouts.rend(); ++callout) {
        callout->left = std::min(callout->left, rightEdge - callout->width);
        rightEdge = callout->left;
    }
}

} // namespace tickscope
