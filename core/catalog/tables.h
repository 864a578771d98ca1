#pragma once

#include "analysis/overlays/highlights.h"
#include "table/analysis.h"

#include <span>
#include <string_view>
#include <vector>

namespace tickscope {

/// What was skipped, lost or repaired. Both programs treat it apart from the other tables.
extern const Analysis problemsAnalysis;

/// What deserves a look. It comes before all others, and the window has a panel of its own for it.
extern const Analysis findingsAnalysis;
inline constexpr TablePanel summaryPanel{.id = "Summary", .title = "Summary"};

/// Every table, in the order in which they are listed and shown.
Analyses analyses();

/// Null if there is none of that name.
const Analysis* findAnalysis(std::string_view name);

/// The analyses with a panel that any of the traces has data for.
std::vector<const Analysis*> offeredAnalyses(std::span<const PlacedTrace> traces);

/// Those of the tables that belong in a report of all.
std::vector<const Analysis*> reportedUnasked(std::vector<const Analysis*> tables, const Options& options);
/// Throws UsageError, naming the tables that the traces do have, if the analysis applies to none of them.
void checkApplies(const Analysis& analysis, std::span<const PlacedTrace> traces);

/// The one to give where there is room for only one: the first that is a summary.
const Analysis& mainAnalysis(std::span<const PlacedTrace> traces);

/// Every analysis's options, once each.
std::vector<const OptionSpec*> queryOptions();

/// Everything that can be too slow, and so be shown in red.
HighlightRules highlightRules();

/// Every kind of finding.
FindingRules findingRules();

} // namespace tickscope
