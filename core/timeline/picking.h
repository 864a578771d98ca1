#pragma once

#include "model/trace.h"

#include <cstdint>
#include <optional>
#include <span>

namespace tickscope {

/// One line of the timeline: a row, or one level within a row of calls.
struct RowLevel {
    const Row& row;
    RowId id = 0;
    std::uint32_t depth = 0;
};

/// What is under the pointer, give or take `tolerance`.
std::optional<Location> pickAt(const RowLevel& level, Nanos time, Nanos tolerance);

/// The item that begins next after the time, or last before it.
std::optional<Location> pickBeside(const RowLevel& level, Nanos time, bool isForward);

struct RankedSpan {
    Location location;

    /// How many of all `count` come before it, from the longest down.
    std::size_t rank = 0;
    std::size_t count = 0;
};

/// Of the rows' spans that begin `within`, the next shorter than `from`, or the next longer. With no `from`, the
/// longest or the shortest. It looks at them all.
std::optional<RankedSpan> pickByLength(std::span<const RowLevel> levels, const std::optional<TimeRange>& from,
                                       bool isShorter, TimeRange within);

/// What is at a location, on the trace's own clock: the row itself, if nothing on it is.
Description describeLocation(const Trace& trace, const Row& row, const Location& location);
/// What on the row ends where the range does, as a location with that range.
std::optional<Location> findItem(const Row& row, RowId id, TimeRange range);

/// The event that begins what is described, as an index into the trace's events. Throws FileError.
std::optional<std::size_t> findSourceEvent(const Trace& trace, Nanos time, const Description& description);

} // namespace tickscope
