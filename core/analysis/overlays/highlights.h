#pragma once

#include "table/analysis.h"
#include "table/findings.h"

#include <span>
#include <unordered_map>
#include <vector>

namespace tickscope {

/// Something that took too long.
struct SlowItem {
    Location location;

    /// A second row that shows it, such as the CPU's for an interrupt.
    std::optional<RowId> alsoOn;
};

/// One kind of thing that can be too slow. The catalog lists them.
struct HighlightRule {
    /// The thresholds that the user can set for this trace, the main one first. May be null.
    std::vector<const OptionSpec*> (*options)(const Trace& trace) = nullptr;

    /// Empty for a trace that has no such things.
    std::vector<SlowItem> (*find)(const Query& query) = nullptr;
};

using HighlightRules = std::span<const HighlightRule* const>;

/// What is too slow in a trace, for the thresholds of the moment: shown in red, and stepped through.
struct Highlights {
    /// In order of time.
    std::vector<Location> all;

    /// Drawn over each row apart from its own spans, so that zooming out never summarises one away.
    struct Tracks {
        SpanTrack all;

        /// The few that must stand out, however many the others are.
        SpanTrack worst;
    };
    std::unordered_map<RowId, Tracks> byRow;
    Tracks united;
    /// The value that each counter with a limit must not pass.
    std::unordered_map<RowId, double> limits;
};

/// The incidents among `findings`, which must be of this trace, are highlights too, and count among the worst.
Highlights findHighlights(const Query& query, HighlightRules rules, std::span<const Finding> findings);

/// The options that findHighlights() reads for this trace, the main one first.
std::vector<const OptionSpec*> highlightOptions(const Trace& trace, HighlightRules rules);

} // namespace tickscope
