#pragma once

#include "table/tablerows.h"

namespace tickscope {

/// A distribution's samples as points over time, thinned out to what a chart can show.
struct TimePlot {
    struct Point {
        /// From 0 to 1, rightwards and upwards.
        double x = 0;
        double y = 0;
        /// An index into the distribution's samples.
        std::size_t sample = 0;
        bool isMiss = false;
    };

    /// `givenBound` is the deadline or the limit, in the samples' unit.
    TimePlot(const Distribution& distribution, std::optional<std::int64_t> givenBound);

    /// From 0 to 1, and back.
    double heightOf(std::int64_t value) const { return (double(value) - double(low)) / (double(high) - double(low)); }
    std::int64_t valueAt(double height) const;

    /// In order of time. Of several that would lie on one spot, the highest stays.
    std::vector<Point> points;
    TimeRange range;
    /// The ends of the axis, and its round step.
    std::int64_t low = 0;
    std::int64_t high = 1;
    std::int64_t step = 1;
    std::optional<std::int64_t> bound;
    /// Of all the samples.
    std::size_t misses = 0;
};

} // namespace tickscope
