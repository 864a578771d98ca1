#pragma once

#include "analysis/calls/shaper.h"
#include "table/statistics.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace tickscope {

/// The complete calls of one function, or of one position in a tree. In the trace's call ticks.
struct CallStatistics {
    Summary durations;
    /// Self time is known only for the calls whose children are all complete.
    Wide selfTotal = 0;
    std::int64_t selfCount = 0;
    Wide hiddenTotal = 0;

    void add(const Call& call, const Shaper::Visit& visit);
};

/// Mean, minimum, maximum and spread, as cells of time. Empty where there is no call, or no duration.
Cells durationCells(const Trace& trace, const Summary& ticks);
Cell meanCell(const Trace& trace, Wide totalTicks, std::int64_t count);
Cells percentileCells(const Trace& trace, const Percentiles& ticks);

Location placeOf(const Call& call, RowId row);

/// The function that a row's dumps are of, which is in none of their trees.
std::string_view watchedFunction(const Row& row);

/// A call whose entry was lost can begin before the trace does.
bool beginsInRange(const Query& query, Nanos start);

/// The mean of `count` calls that took `ticks` in all, in hundredths of a microsecond.
std::int64_t hundredths(const Trace& trace, Wide ticks, std::int64_t count);

/// Microseconds with two decimals, rounded once from the exact fraction.
std::string hundredthsOfMicros(const Trace& trace, Wide ticks, std::int64_t count = 1);

} // namespace tickscope
