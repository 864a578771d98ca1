#pragma once

#include "analysis/overlays/highlights.h"
#include "table/analysis.h"

#include <span>
#include <string_view>
#include <vector>

namespace tickscope {

/// What was skipped, lost or repaired. Both programs treat it apart from the other tables.
extern const Analysis problemsAnalysis;

/// Every table, in the order in which they are listed and shown.
Analyses analyses();

/// Null if there is none of that name.
const Analysis* findAnalysis(std::string_view name);

/// The analyses with a panel that any of the traces has data for.
std::vector<const Analysis*> offeredAnalyses(std::span<const PlacedTrace> traces);

/// Throws UsageError, naming the tables that the traces do have, if the analysis applies to none of them.
void checkApplies(const Analysis& analysis, std::span<const PlacedTrace> traces);

/// For a report: problems come first, and always, as they say how far the rest can be trusted.
std::vector<const Analysis*> withProblemsFirst(Analyses tables);

/// Every analysis's options, once each.
std::vector<const OptionSpec*> queryOptions();

/// Everything that can be too slow, and so be shown in red.
HighlightRules highlightRules();

} // namespace tickscope
