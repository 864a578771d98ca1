#pragma once

#include "base/packedcolumn.h"
#include "base/time.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>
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

struct CounterPoint {
    Nanos time;
    /// Not a number from where the counter has no value.
    double value;

    bool hasValue() const { return !std::isnan(value); }
};

/// The low bytes of a round value are zero, so with its bytes reversed it is a small number.
template <>
struct Packing<CounterPoint> {
    using Numbers = std::array<std::int64_t, 2>;

    static Numbers numbersOf(const CounterPoint& point)
    {
        return {point.time, std::int64_t(__builtin_bswap64(std::bit_cast<std::uint64_t>(point.value)))};
    }

    static CounterPoint itemOf(const Numbers& numbers)
    {
        return {numbers[0], std::bit_cast<double>(__builtin_bswap64(std::uint64_t(numbers[1])))};
    }
};

/// Values over time; each holds until the next. Append in any order, then finish() once, and only then ask.
/// Points are numbered from 0 in order of time, and readers get them by value.
class CounterTrack {
public:
    using Point = CounterPoint;

    /// A value and how long it holds.
    struct Step {
        double value;
        Nanos start;
        /// Unset for the last point's.
        std::optional<Nanos> end;
    };

    void append(Nanos time, double value) { m_points.append({time, value}); }

    /// It has no value from then until the next point.
    void appendEnd(Nanos time) { append(time, std::numeric_limits<double>::quiet_NaN()); }
    void finish();

    bool empty() const { return m_points.empty(); }
    std::size_t size() const { return m_points.size(); }
    Point point(std::size_t number) const { return m_points[number]; }
    Point lastPoint() const { return m_points.back(); }

    /// The number of the first point at or after the time, looking no further back than `from`, in O(log distance).
    std::size_t seek(Nanos time, std::size_t from = 0) const;

    /// Unset if the counter has no value then.
    std::optional<Step> at(Nanos time) const;

    /// Of the points [first, last), in O(log n).
    ValueRange extremes(std::size_t first, std::size_t last) const;
    ValueRange extremes() const { return extremes(0, size()); }

private:
    void putInOrder();

    /// At level 0 these are the points' own values, and each entry of a higher level sums up several below it.
    ValueRange extremesAt(std::size_t level, std::size_t index) const;

    PackedColumn<Point> m_points;
    std::vector<std::vector<ValueRange>> m_levels;
};

} // namespace tickscope
