#pragma once

#include "analysis/analysis.h"

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

namespace tickscope {

/// Timeline rows that depend on the options: the strips of occurrences, and clusters' residency.
/// Their ids follow those of the trace's own rows.
struct DerivedRows {
    struct Entry {
        Row row;
        /// The trace's row that it is shown above.
        RowId above;
    };

    std::vector<Entry> entries;
    std::deque<Legend> legends;
    std::vector<std::shared_ptr<const void>> owners;
};

/// They cover the whole trace; the query's range only decides the scenarios' numbers.
std::shared_ptr<const DerivedRows> deriveRows(const Query& query);

/// The name whose colour a scenario has, in every range and every trace.
std::string scenarioColourName(std::uint64_t shape);

} // namespace tickscope
