#pragma once

#include "table/table.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

namespace tickscope {

/// Count, total and extremes of whole numbers.
struct Summary {
    std::int64_t count = 0;
    Wide total = 0;
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    std::int64_t greatest = std::numeric_limits<std::int64_t>::min();

    void add(std::int64_t value)
    {
        ++count;
        total += value;
        least = std::min(least, value);
        greatest = std::max(greatest, value);
    }

    /// Each is empty if there is no value.
    Cell minimum() const { return count > 0 ? integerCell(least) : Cell(); }
    Cell maximum() const { return count > 0 ? integerCell(greatest) : Cell(); }
    Cell mean() const { return count > 0 ? integerCell(roundedRatio(total, count)) : Cell(); }
};

/// Returns the value of rank ceil(percent / 100 * n), and leaves the values in another order. There must be some.
template <typename Value>
Value percentile(std::vector<Value>& values, int percent)
{
    const std::ptrdiff_t rank = (std::ssize(values) * percent + 99) / 100;
    const auto place = values.begin() + rank - 1;
    std::nth_element(values.begin(), place, values.end());
    return *place;
}

/// The values of rank ceil(0.5 n) and ceil(0.99 n). Both are unset where there are none.
struct Percentiles {
    std::optional<std::int64_t> median;
    std::optional<std::int64_t> p99;
};

/// Leaves the values in another order.
Percentiles percentilesOf(std::vector<std::int64_t>& values);

inline const TableColumn medianColumn{
    "p50_us", {"Median", "The duration that half stay within"}, Unit::Duration, Role::Unmergeable};
inline const TableColumn percentile99Column{
    "p99_us", {"99th percentile", "The duration that 99 in 100 stay within"}, Unit::Duration, Role::Unmergeable};

/// What durations of one kind usually come to.
struct Norm {
    std::int64_t median = 0;

    /// A duration from which on it is an outlier: three times what nine in ten stay within.
    std::int64_t outlierFrom = 0;
};

/// Unset for so few values that none can be called usual. Leaves the values in another order.
std::optional<Norm> normOf(std::vector<std::int64_t>& values);

void sortByTime(Distribution& distribution);

} // namespace tickscope
