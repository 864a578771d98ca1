#pragma once

#include "table/table.h"

#include <cstdint>
#include <span>
#include <vector>

namespace tickscope {

/// The least number of the series 1, 2, 5, 10, 20... that is greater than the value.
Wide nextRound(Wide value);
/// Rounds towards minus infinity, where division would round a negative value up.
Wide roundDown(Wide value, Wide step);

struct Histogram {
    struct Bin {
        /// It holds the values from `low` up to, but not including, `high`.
        std::int64_t low = 0;
        std::int64_t high = 0;

        /// There is one count for each distribution.
        std::vector<std::size_t> counts;
    };

    std::vector<Bin> bins;

    /// The bins are logarithmic where a few values are far larger than most, which would otherwise all share one bin.
    bool isLogarithmic = false;
};

/// Makes bins with round edges, which all the distributions share.
Histogram makeHistogram(std::span<const Distribution* const> distributions);

/// Returns the samples that fall in the bin, under a title that names its edges.
Distribution samplesIn(const Distribution& distribution, const Histogram::Bin& bin);

} // namespace tickscope
