#pragma once

#include "table/analysis.h"
#include "table/keyedrows.h"

#include <functional>
#include <optional>
#include <vector>

namespace tickscope {

namespace comparison {

/// The first column of either form.
inline const TableColumn key{"key", {"Name", "What the rows of the two sides are matched by"}};

} // namespace comparison

/// Columns key, metric, before, after, delta and delta_pct, with the largest changes first. For a row on one side
/// only, delta_pct says "new" or "gone". Throws UsageError if the two cannot be compared.
Table compareTables(const Table& before, const Table& after);

/// The same for people: a row for each thing, with before, after and the change of each figure side by side. Its
/// first column is the key, its links lead to `after`, and it exports as compareTables() does.
Table compareSideBySide(const Table& before, const Table& after);

struct BothSides {
    Table before;
    Table after;
};

/// The two are computed side by side.
BothSides computeBothSides(const Analysis& analysis, const TraceScope& before, const TraceScope& after,
                           const Options& options, const Progress& progress);

struct LargeChange {
    const Analysis* table = nullptr;

    /// "hackbench: CPU share rose from 0.50 % to 30.12 %."
    std::string sentence;
    Link link;
};

struct LargestChanges {
    std::vector<LargeChange> all;

    /// Says why, if there are none.
    std::string note;
};

/// The few changes to tell first, of the headline figures of those of the tables that both sides have.
LargestChanges findLargestChanges(Analyses tables, const TraceScope& before, const TraceScope& after,
                                  const Options& options, const Progress& progress);

/// The same, for a caller that needs those comparisons too, and so makes them with compareSideBySide() itself.
LargestChanges findLargestChanges(Analyses tables, const TraceScope& before, const TraceScope& after,
                                  const std::function<Table(const Analysis&)>& sideBySideOf);

/// How many columns each figure has in compareSideBySide(): before, after and the change.
constexpr std::size_t columnsPerFigure = 3;

/// Whether a row of compareSideBySide() differs between the sides.
bool isChange(const Table& sideBySide, std::size_t row);

/// Whether it is a summary that means something for that side.
bool isComparable(const Analysis& analysis, const TraceScope& side);

/// Those of `candidates` that are summaries which apply to both sides, and which either has data for.
std::vector<const Analysis*> comparableAnalyses(Analyses candidates, const TraceScope& before, const TraceScope& after);

} // namespace tickscope
