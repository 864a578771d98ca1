#pragma once

#include "table/analysis.h"

namespace tickscope {

extern const OptionSpec frameThresholdOption;

/// What is too slow in a trace, for the thresholds of the moment: shown in red, and stepped through.
struct Highlights {
    /// By time.
    std::vector<Location> all;
    /// Drawn over each row apart from its own spans, so that zooming out never summarises one away.
    std::unordered_map<RowId, SpanTrack> byRow;
    SpanTrack united;
};

Highlights findHighlights(const Query& query);

/// The options that findHighlights() reads for this trace, the main one first.
std::vector<const OptionSpec*> highlightOptions(const Trace& trace);

} // namespace tickscope
