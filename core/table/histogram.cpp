#include "table/histogram.h"

#include "table/statistics.h"

#include <algorithm>
#include <iterator>
#include <limits>

namespace tickscope {

namespace {

constexpr std::int64_t mostBins = 16;

/// The bins are logarithmic if the greatest value is at least this many times the least positive one.
constexpr std::int64_t logarithmicRatio = 100;

std::vector<Wide> linearEdges(const Summary& values, std::int64_t finestStep)
{
    Wide step = finestStep;
    while ((Wide(values.greatest) - values.least) / step >= mostBins)
        step = nextRound(step);

    // Where all values are the same, a bin of one nanosecond would have edges too long to read.
    constexpr int binsToValue = 10;
    while (values.least == values.greatest && nextRound(step) <= values.least / binsToValue)
        step = nextRound(step);

    std::vector<Wide> edges{roundDown(values.least, step)};
    while (edges.back() <= values.greatest)
        edges.push_back(edges.back() + step);
    return edges;
}

std::vector<Wide> logarithmicEdges(const Summary& values, std::int64_t leastPositive)
{
    Wide first = 1;
    while (nextRound(first) <= leastPositive)
        first = nextRound(first);

    // Zero and negative values have no logarithm, so they share a bin before the others.
    std::vector<Wide> edges{first};
    if (values.least < first)
        edges.insert(edges.begin(), values.least);
    while (edges.back() <= values.greatest)
        edges.push_back(nextRound(edges.back()));
    return edges;
}

} // namespace

Wide nextRound(Wide value)
{
    if (value < 1)
        return 1;

    Wide decade = 1;
    while (decade * 10 <= value)
        decade *= 10;

    if (value < 2 * decade)
        return 2 * decade;
    if (value < 5 * decade)
        return 5 * decade;
    return 10 * decade;
}

Wide roundDown(Wide value, Wide step)
{
    const Wide remainder = (value % step + step) % step;
    return value - remainder;
}

Histogram makeHistogram(std::span<const Distribution* const> distributions)
{
    Summary values;
    std::int64_t leastPositive = std::numeric_limits<std::int64_t>::max();
    // Whole numbers get no bins between them.
    std::int64_t finestStep = SampleScale::partsOfNumber;
    for (const Distribution* distribution : distributions) {
        for (const auto& sample : distribution->samples) {
            values.add(sample.value);
            if (!distribution->unit.isNumber || sample.value % SampleScale::partsOfNumber != 0)
                finestStep = 1;
            if (sample.value > 0)
                leastPositive = std::min(leastPositive, sample.value);
        }
    }
    if (values.count == 0)
        return {};

    Histogram histogram;
    histogram.isLogarithmic = values.greatest / logarithmicRatio >= leastPositive;
    const auto edges =
        histogram.isLogarithmic ? logarithmicEdges(values, leastPositive) : linearEdges(values, finestStep);
    const std::vector<std::size_t> zeroCounts(distributions.size());
    for (std::size_t i = 0; i + 1 < edges.size(); ++i)
        histogram.bins.push_back({saturate(edges[i]), saturate(edges[i + 1]), zeroCounts});

    for (std::size_t series = 0; series < distributions.size(); ++series) {
        for (const auto& sample : distributions[series]->samples) {
            const auto highEdge = std::ranges::upper_bound(edges, Wide(sample.value));
            const std::size_t bin = std::size_t(highEdge - edges.begin()) - 1;
            ++histogram.bins[bin].counts[series];
        }
    }
    return histogram;
}

Distribution samplesIn(const Distribution& distribution, const Histogram::Bin& bin)
{
    const std::string low = distribution.unit.roundText(bin.low);
    const std::string high = distribution.unit.roundText(bin.high);
    Distribution part{.title = distribution.title + ", " + low + " to " + high,
                      .unit = distribution.unit,
                      .trace = distribution.trace,
                      .isOfCalls = distribution.isOfCalls};

    std::ranges::copy_if(distribution.samples, std::back_inserter(part.samples),
                         [&](const auto& sample) { return bin.low <= sample.value && sample.value < bin.high; });
    return part;
}

} // namespace tickscope
