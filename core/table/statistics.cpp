#include "table/statistics.h"

namespace tickscope {

namespace {

constexpr std::int64_t mostBins = 16;

/// 1, 2, 5, 10, 20...
Wide nextRound(Wide value)
{
    Wide decade = 1;
    while (decade * 10 <= value)
        decade *= 10;
    return value < 1 ? 1 : value < 2 * decade ? 2 * decade : value < 5 * decade ? 5 * decade : 10 * decade;
}

std::vector<Wide> linearEdges(const Summary& values)
{
    Wide step = 1;
    while ((Wide(values.greatest) - values.least) / step >= mostBins)
        step = nextRound(step);
    std::vector<Wide> edges{values.least - ((values.least % step) + step) % step};
    while (edges.back() <= values.greatest)
        edges.push_back(edges.back() + step);
    return edges;
}

std::vector<Wide> logarithmicEdges(const Summary& values, std::int64_t leastPositive)
{
    Wide first = 1;
    while (nextRound(first) <= leastPositive)
        first = nextRound(first);
    std::vector<Wide> edges{first};
    if (values.least < first)
        edges.insert(edges.begin(), values.least);
    while (edges.back() <= values.greatest)
        edges.push_back(nextRound(edges.back()));
    return edges;
}

} // namespace

Cell percentile99(std::vector<std::int64_t>& values)
{
    if (values.empty())
        return {};
    const auto rank = values.begin() + (std::ssize(values) * 99 + 99) / 100 - 1;
    std::nth_element(values.begin(), rank, values.end());
    return *rank;
}

Histogram makeHistogram(std::span<const Distribution* const> distributions)
{
    Summary values;
    std::int64_t leastPositive = std::numeric_limits<std::int64_t>::max();
    for (const Distribution* distribution : distributions) {
        for (const auto& sample : distribution->samples) {
            values.add(sample.value);
            leastPositive = sample.value > 0 ? std::min(leastPositive, sample.value) : leastPositive;
        }
    }
    Histogram histogram;
    if (values.count == 0)
        return histogram;
    histogram.isLogarithmic = values.greatest / 100 >= leastPositive;
    const auto edges = histogram.isLogarithmic ? logarithmicEdges(values, leastPositive) : linearEdges(values);
    for (std::size_t i = 0; i + 1 < edges.size(); ++i)
        histogram.bins.push_back(
            {saturate(edges[i]), saturate(edges[i + 1]), std::vector<std::size_t>(distributions.size())});
    for (std::size_t series = 0; series < distributions.size(); ++series) {
        for (const auto& sample : distributions[series]->samples)
            ++histogram.bins[std::size_t(std::ranges::upper_bound(edges, Wide(sample.value)) - edges.begin()) - 1]
                  .counts[series];
    }
    return histogram;
}

Distribution samplesIn(const Distribution& distribution, const Histogram::Bin& bin)
{
    Distribution part{.title = distribution.title + ", " + formatDuration(bin.low, distribution.unit) + " to "
                             + formatDuration(bin.high, distribution.unit),
                      .unit = distribution.unit,
                      .trace = distribution.trace,
                      .isOfCalls = distribution.isOfCalls};
    std::ranges::copy_if(distribution.samples, std::back_inserter(part.samples),
                         [&](const auto& sample) { return bin.low <= sample.value && sample.value < bin.high; });
    return part;
}

void sortByTime(Distribution& distribution)
{
    const auto startOf = [](const Distribution::Sample& sample) { return sample.location.range.begin; };
    if (!std::ranges::is_sorted(distribution.samples, {}, startOf))
        std::ranges::stable_sort(distribution.samples, {}, startOf);
}

} // namespace tickscope
