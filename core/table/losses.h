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

/// What one kind of problem took from a trace.
struct LossSummary {
    ProblemKind kind;

    /// Whether it took events of any kind, and not just the exit of some interrupt or call.
    bool isOfAnything = false;

    /// The longest of its gaps, cut to the trace, on the trace's own clock. Unset if it may be anywhere.
    std::optional<TimeRange> longest;

    /// "Events are missing from 6.1 s to 6.2 s, and elsewhere (lost-events at line 40)."
    std::string sentence;
};

/// One for each kind of problem that took events in the range, which is on the shared axis.
std::vector<LossSummary> summariseLosses(const PlacedTrace& placed, TimeRange range);

} // namespace tickscope
