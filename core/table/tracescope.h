#pragma once

#include "model/kernel/profile.h"
#include "model/trace.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tickscope {

/// A trace on a time axis that it may share with others.
struct PlacedTrace {
    TracePointer trace;
    /// Added to the trace's own times.
    Nanos offset = 0;

    TimeRange range() const { return trace->range.shifted(offset); }

    /// A range of the shared axis, or all of it, on the trace's own clock. It is cut to the trace: time outside was
    /// not observed, so it must not dilute a percentage.
    TimeRange ownRange(std::optional<TimeRange> shared) const;

    /// The file's name without its folder.
    std::string name() const;

    bool operator==(const PlacedTrace&) const = default;
};

/// What a table, or one side of a comparison, is about: some traces, and a range of their shared axis or all of it.
struct TraceScope {
    std::vector<PlacedTrace> traces;
    std::optional<TimeRange> range;

    bool operator==(const TraceScope&) const = default;
};

/// What tells the trace from the others: its name, or its path if another has that name too.
std::string sourceName(const PlacedTrace& placed, std::span<const PlacedTrace> traces);

TimeRange wholeRange(std::span<const PlacedTrace> traces);

/// Of the shared axis: ticks only if no trace's clock has a unit.
TimeUnit sharedUnit(std::span<const PlacedTrace> traces);

/// The system in whose words to speak of them all. Traces of several systems get Linux's words.
const kernel::Profile& sharedProfile(std::span<const PlacedTrace> traces);

} // namespace tickscope
