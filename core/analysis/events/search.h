#pragma once

#include "analysis/events/eventlist.h"

#include <span>
#include <string_view>
#include <vector>

namespace tickscope {

struct SearchResult {
    /// What was found, in time order.
    std::vector<EventReference> hits;
    /// Where each hit is, if the hits are the spans of rows with a matching name. Empty if they are events.
    std::vector<Location> items;
    /// The hits as ticks on the shared axis.
    SpanTrack marks;
};

/// Searches the events' text and, if that has no match, the rows' names, which the text may spell in pieces.
/// A pattern without capitals matches either case. Throws UsageError for a bad expression, and FileError.
SearchResult search(std::span<const PlacedTrace> traces, std::string_view pattern, bool isExpression,
                    const Progress& progress);

} // namespace tickscope
