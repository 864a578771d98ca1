#include "table/timeplot.h"

#include "table/histogram.h"
#include "table/statistics.h"

#include <cmath>
#include <unordered_map>

namespace tickscope {

namespace {

/// A round step that parts the values into a few.
std::int64_t stepFor(const Summary& values)
{
    constexpr int mostSteps = 4;
    Wide step = 1;
    while (step * mostSteps < Wide(values.greatest) - values.least)
        step = nextRound(step);
    return saturate(step);
}

} // namespace

TimePlot::TimePlot(const Distribution& distribution, std::optional<std::int64_t> givenBound)
    : bound(givenBound)
{
    const std::vector<Distribution::Sample>& samples = distribution.samples;
    if (samples.empty())
        return;
    range = {samples.front().location.range.begin, samples.back().location.range.begin};

    Summary values;
    if (bound)
        values.add(*bound);
    for (const Distribution::Sample& sample : samples)
        values.add(sample.value);

    // Values that hardly differ, as a timer's periods do, would be one flat line above 0.
    const bool isNarrow = values.least != values.greatest && Wide(values.least) * 4 > Wide(values.greatest) * 3;
    if (!isNarrow)
        values.add(0);
    step = stepFor(values);
    low = saturate(roundDown(values.least, step));
    high = saturate(roundDown(values.greatest, step) + step);

    constexpr double columns = 600;
    constexpr double lines = 200;
    std::unordered_map<std::int64_t, std::size_t> pointBySpot;
    for (std::size_t index = 0; index < samples.size(); ++index) {
        const Distribution::Sample& sample = samples[index];
        const Nanos sinceFirst = sample.location.range.begin - range.begin;
        const double x = range.length() > 0 ? double(sinceFirst) / double(range.length()) : 0.5;
        const bool isMiss = bound && sample.value > *bound;
        const Point point{x, heightOf(sample.value), index, isMiss};
        misses += point.isMiss ? 1 : 0;

        const auto spot = std::int64_t(std::floor(point.x * columns) * (lines + 1) + std::floor(point.y * lines));
        const auto [entry, isNew] = pointBySpot.try_emplace(spot, points.size());
        if (isNew)
            points.push_back(point);
        else if (sample.value > samples[points[entry->second].sample].value)
            points[entry->second] = point;
    }
    std::ranges::sort(points, {}, &Point::sample);
}

std::int64_t TimePlot::valueAt(double height) const
{
    // A pointer is no more exact than two digits.
    const Wide grain = std::max<std::int64_t>(1, step / 20);
    const double value = double(low) + std::clamp(height, 0.0, 1.0) * (double(high) - double(low));
    return saturate(roundDown(Wide(value) + grain / 2, grain));
}

} // namespace tickscope
