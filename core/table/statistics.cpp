#include "table/statistics.h"

#include <cmath>
#include <iterator>
#include <string>

namespace tickscope {

std::int64_t SampleScale::partsOf(double number)
{
    return std::llround(std::clamp(number * partsOfNumber, -9e18, 9e18));
}

std::string SampleScale::text(std::int64_t value) const
{
    return isNumber ? roundText(value) : formatDuration(value, time);
}

std::string SampleScale::roundText(std::int64_t value) const
{
    return isNumber ? formatValue(double(value) / partsOfNumber, ValueUnit::None) : formatRoundDuration(value, time);
}

Percentiles percentilesOf(std::vector<std::int64_t>& values)
{
    if (values.empty())
        return {};
    return {percentile(values, 50), percentile(values, 99)};
}

std::optional<Norm> normOf(std::vector<std::int64_t>& values)
{
    constexpr std::size_t fewestValues = 5;
    constexpr int outlierFactor = 3;
    if (values.size() < fewestValues)
        return std::nullopt;

    const auto valueOfRank = [&](std::size_t rank) {
        const auto place = values.begin() + std::ptrdiff_t(rank - 1);
        std::ranges::nth_element(values, place);
        return *place;
    };

    // The rank is rounded down, so that it is never the greatest value's own.
    const std::int64_t ninthDecile = valueOfRank(values.size() * 9 / 10);
    const Wide middles = Wide(valueOfRank((values.size() + 1) / 2)) + valueOfRank(values.size() / 2 + 1);
    return Norm{roundedRatio(middles, 2), saturate(Wide(ninthDecile) * outlierFactor)};
}

void sortByTime(Distribution& distribution)
{
    const auto startOf = [](const Distribution::Sample& sample) { return sample.location.range.begin; };
    if (!std::ranges::is_sorted(distribution.samples, {}, startOf))
        std::ranges::stable_sort(distribution.samples, {}, startOf);
}

} // namespace tickscope
