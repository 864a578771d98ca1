#pragma once

#include "table/analysis.h"

namespace tickscope {

struct CounterSummary {
    RowId row = 0;
    std::int64_t samples = 0;
    ValueRange extremes;
    std::optional<double> mean;
};

/// Its mean is over the time in the range for which it had a value.
CounterSummary summariseCounter(const Row& row, RowId id, TimeRange range);

} // namespace tickscope
