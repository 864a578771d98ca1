#pragma once

#include "model/problems.h"
#include "table/tracescope.h"

#include <optional>
#include <span>
#include <string>

namespace tickscope {

/// What keeps a range of some traces from proving anything.
struct Doubt {
    /// Describes the first loss in the range, as in "trace.txt lacks events from ... (lost-events: ...)".
    std::string cause;

    /// The longest part of the range that lacks nothing, on the shared axis.
    std::optional<TimeRange> wholePart;
};

/// Unset if no trace was cut, damaged or lost events in the range, which is on the shared axis. Of the losses that
/// bear on some figures only, those of `what` count.
std::optional<Doubt> findDoubt(std::span<const PlacedTrace> traces, std::optional<TimeRange> range, Loss::Of what);

} // namespace tickscope
