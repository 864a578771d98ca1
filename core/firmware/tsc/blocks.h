#pragma once

#include "firmware/tsc/records.h"
#include "table/analysis.h"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace tickscope::tsc {

/// The statistics of one pair of events, or of a whole category. All are in ticks.
struct Block {
    std::size_t category = 0;
    bool isAggregate = false;
    std::string start;
    std::string end;
    std::vector<const Transition*> transitions;
    std::size_t count = 0;
    /// The same value twice for an odd count.
    std::array<std::int64_t, 2> middle{};
    std::int64_t least = 0;
    std::int64_t greatest = 0;
    /// Of what is left without the lowest and the highest tenth.
    double mean = 0;
    double deviation = 0;
    const TimedPair* slowest = nullptr;

    double median() const { return double(Wide(middle[0]) + middle[1]) / 2; }
};

/// In the order of the report, with the flushes last.
std::vector<Block> findBlocks(const Query& query);

} // namespace tickscope::tsc
