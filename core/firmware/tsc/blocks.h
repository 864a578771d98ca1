#pragma once

#include "firmware/tsc/records.h"
#include "table/analysis.h"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace tickscope::tsc {

/// One paragraph of the report: the statistics of the deltas of one transition, or of a whole category, in ticks.
struct Block {
    std::size_t category = 0;
    bool isAggregate = false;
    std::string start;
    std::string end;
    std::vector<const Transition*> transitions;
    std::size_t count = 0;

    /// The two deltas in the middle of the sorted list. For an odd count they are the same one.
    std::array<std::int64_t, 2> middle{};
    std::int64_t least = 0;
    std::int64_t greatest = 0;

    /// These two are inter-decile: they leave out the lowest and the highest tenth of the deltas.
    double mean = 0;
    double deviation = 0;

    /// The pair with the greatest delta. It is null if the block has no pairs.
    const TimedPair* slowest = nullptr;

    double median() const { return double(Wide(middle[0]) + middle[1]) / 2; }
};

/// Returns the blocks in the report's order: each category's transitions and then its aggregate, with the flushes last.
std::vector<Block> findBlocks(const Query& query);

} // namespace tickscope::tsc
