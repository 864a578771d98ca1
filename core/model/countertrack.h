#pragma once

#include "base/column.h"
#include "base/time.h"

#include <cmath>
#include <vector>

namespace tickscope {

struct ValueRange {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();

    bool empty() const { return low > high; }
    /// Not a number changes nothing, as it is neither less nor greater.
    void include(ValueRange other)
    {
        low = std::min(low, other.low);
        high = std::max(high, other.high);
    }
};

/// Values over time; each holds until the next. Append in any order, then finish() once, and only then ask.
class CounterTrack {
public:
    struct Point {
        Nanos time;
        /// Not a number from where the counter has no value.
        double value;

        bool hasValue() const { return !std::isnan(value); }
    };

    void append(Nanos time, double value) { m_points.append({time, value}); }
    /// It has no value from then until the next point.
    void appendEnd(Nanos time) { append(time, std::numeric_limits<double>::quiet_NaN()); }
    void finish();

    const Column<Point>& points() const { return m_points; }
    /// The point in force at that time, if the counter has a value then.
    const Point* at(Nanos time) const;
    /// Of the points [first, last), in O(log n).
    ValueRange extremes(std::size_t first, std::size_t last) const;
    ValueRange extremes() const { return extremes(0, m_points.size()); }

private:
    Column<Point> m_points;
    std::vector<std::vector<ValueRange>> m_levels;
};

} // namespace tickscope
