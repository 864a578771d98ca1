#pragma once

#include "table/analysis.h"

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace tickscope {

/// Timeline rows that depend on the options: the strips of occurrences, clusters' residency, and named C-states.
struct DerivedRows {
    struct Entry {
        Row row;
        /// The trace's row that it is shown above. A strip is a band along the top of its row of calls.
        RowId above;
    };

    /// Their ids follow those of the trace's own rows.
    std::vector<Entry> entries;
    /// Shown instead of the trace's own rows, from which they differ only in their words.
    std::map<RowId, Row> relabelled;
    /// The rows point to these legends, and to tracks that the owners keep alive.
    std::deque<Legend> legends;
    std::vector<std::shared_ptr<const void>> owners;
    /// Why a row that there should be is missing.
    std::string failure;
};

/// They cover the whole trace, whatever the query's range.
std::shared_ptr<const DerivedRows> deriveRows(const Query& query);

} // namespace tickscope
