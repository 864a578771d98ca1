#pragma once

#include "model/trace.h"

#include <cstdint>
#include <optional>

namespace tickscope {

/// What is under the pointer on a row, give or take `tolerance`. `depth` is the level within a row of calls.
std::optional<Location> pickAt(const Row& row, RowId id, std::uint32_t depth, Nanos time, Nanos tolerance);
/// The item that begins next on the row, or last before the time.
std::optional<Location> pickBeside(const Row& row, RowId id, std::uint32_t depth, Nanos time, bool isForward);

/// What is at a location, on the trace's own clock: the row itself, if nothing on it is.
Description describeLocation(const Trace& trace, const Row& row, const Location& location);
/// "thread/ui-main:156", which names a row on the command line.
std::string rowPath(const Row& row);
/// What on the row ends where the range does, as a location with that range.
std::optional<Location> findItem(const Row& row, RowId id, TimeRange range);

/// The event that begins what is described, as an index into the trace's events. Throws FileError.
std::optional<std::size_t> findSourceEvent(const Trace& trace, Nanos time, const Description& description);

} // namespace tickscope
