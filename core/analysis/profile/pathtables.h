#pragma once

#include "analysis/profile/merge.h"

namespace tickscope {

inline constexpr TablePanel flamePanel{.id = "Flame graph", .title = "Flame graph"};

/// The command line writes this one without headings, as flame graph tools read it.
extern const Analysis foldedAnalysis;

/// Each stack that has weight of its own: in nanoseconds, or as a count.
Table foldedTable(const MergedTreePointer& tree);

} // namespace tickscope
