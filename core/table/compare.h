#pragma once

#include "table/analysis.h"
#include "table/keyedrows.h"

#include <optional>
#include <vector>

namespace tickscope {

/// The columns of a comparison that others read.
namespace comparison {
inline const TableColumn key{"key"};
inline const TableColumn before{"before", Unit::Real};
inline const TableColumn after{"after", Unit::Real};
} // namespace comparison

/// Columns key, metric, before, after, delta and delta_pct, with the largest changes first. For a row on one side
/// only, delta_pct says "new" or "gone". Links lead to `after`. Throws UsageError if the two cannot be compared.
Table compareTables(const Table& before, const Table& after);

/// Whether a row of such a table differs between the sides.
bool isChange(const Table& compared, std::size_t row);

/// Whether the column is a sum and the sides differ in length, so that only its rate can be compared.
bool needsRate(const Table& before, const Table& after, const TableColumn& column);

/// How much time the table stands for; on a clock without a unit, in thousand millions of ticks.
std::optional<double> secondsOf(const Table& table);

/// Whether it is a summary that means something for that side.
bool isComparable(const Analysis& analysis, const TraceScope& side);

/// Those of `candidates` that are summaries which apply to both sides, and which either has data for.
std::vector<const Analysis*> comparableAnalyses(Analyses candidates, const TraceScope& before, const TraceScope& after);

} // namespace tickscope
