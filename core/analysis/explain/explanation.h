#pragma once

#include "table/analysis.h"
#include "table/explanation.h"

#include <optional>

namespace tickscope {

/// Explains a wait, a run, an interrupt, a call or a frame. Empty for anything that the trace has no more to say about.
Explanation explainItem(const Query& query, const Location& item);
/// Where a thread's or a CPU's time went in the query's range. Empty for any other row.
Explanation explainRow(const Query& query, RowId row);
/// The worst wait of a row's thread in the query's range. It begins when the timer was due, if one ended the sleep.
std::optional<Location> findWorstWait(const Query& query, RowId row);

/// For a span that a user's pair made: where the time of the thread that began it went.
Explanation explainSpanOfThread(const Query& query, std::int64_t pid, TimeRange range);

} // namespace tickscope
