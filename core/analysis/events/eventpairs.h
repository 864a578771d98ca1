#pragma once

#include "analysis/events/eventview.h"
#include "model/pairer.h"
#include "table/analysis.h"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace tickscope {

struct EventPair : Pair {
    /// The index of the event that begins it.
    std::uint32_t event = 0;

    /// Of the thread that began it; 0 if it has none.
    std::int64_t pid = 0;
};

/// The spans that a user's begin and end events make, over a whole trace.
struct EventPairs {
    TracePointer trace;

    /// The values of --by, which Pair::group counts.
    std::vector<std::string> groups;

    /// By their start.
    Column<EventPair> all;

    /// As the begin calls them. Empty if the key is the thread.
    std::vector<FieldReference> keyFields;
};

/// For --begin, --end, --key, --where and --by, whatever the query's range. They are shared for as long as anyone holds
/// them. Throws UsageError.
std::shared_ptr<const EventPairs> findPairs(const Query& query);

} // namespace tickscope
