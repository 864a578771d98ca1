#pragma once

#include "table/analysis.h"

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace tickscope {

/// One field's values over a whole trace, split by another's.
struct Series {
    struct Sample {
        Nanos time;
        double value;

        /// An index into `keys`.
        std::uint32_t key;
    };

    TracePointer trace;
    std::vector<std::string> keys;

    /// In order of time.
    Column<Sample> samples;

    /// When an event had the field, but no number in it.
    Column<Nanos> wordTimes;

    std::span<const Sample> samplesIn(TimeRange range) const;
};

/// For --event, --where, --field and --by, whatever the query's range. It is shared for as long as anyone holds it.
/// Throws UsageError.
std::shared_ptr<const Series> findSeries(const Query& query);

} // namespace tickscope
