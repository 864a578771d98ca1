#pragma once

#include "model/column.h"
#include "model/time.h"

#include <vector>

namespace tickscope {

struct ValueRange {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();

    bool empty() const { return low > high; }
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
        double value;
    };

    void append(Nanos time, double value) { m_points.append({time, value}); }
    void finish();

    const Column<Point>& points() const { return m_points; }
    /// The point in force at that time, if there is one yet.
    const Point* at(Nanos time) const;
    /// Of the points [first, last), in O(log n).
    ValueRange extremes(std::size_t first, std::size_t last) const;
    ValueRange extremes() const { return extremes(0, m_points.size()); }

private:
    Column<Point> m_points;
    std::vector<std::vector<ValueRange>> m_levels;
};

} // namespace tickscope
