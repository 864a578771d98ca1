#pragma once

#include "table/analysis.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace tickscope {

/// A table's rows by what is stable between runs. Rows that share a key are merged, each metric by its role.
struct KeyedRow {
    std::string key;
    Cells cells;
    /// The table's rows that it stands for.
    std::vector<std::size_t> rows;
};

std::vector<KeyedRow> mergeByKey(const Table& table, const std::function<bool(const Cells&)>& accepts = {});
std::string keyOf(const Table& table, std::size_t row);

/// Where only one side has names for its rows, makes both go by their key columns.
void matchAlike(Table& before, Table& after);
/// Whether the column is a sum and the sides differ in length, so that only its rate can be compared.
bool needsRate(const Table& before, const Table& after, const TableColumn& column);
/// How much time the table stands for; on a clock without a unit, in thousand millions of ticks.
std::optional<double> secondsOf(const Table& table);
/// The samples of all the rows with that key.
Distribution distributionOfKey(const Table& table, const std::string& key, const Progress& progress);

/// Columns key, metric, before, after, delta and delta_pct, with the largest changes first. For a row on one side
/// only, delta_pct says "new" or "gone". Links lead to `after`. Throws UsageError if the two cannot be compared.
Table compareTables(Table before, Table after);
bool isChange(const Cells& comparisonRow);

/// Some traces and a range of them, as one side of a comparison.
struct Side {
    std::vector<PlacedTrace> traces;
    std::optional<TimeRange> range;
};

/// Whether it is a summary that means something for that side.
bool isComparable(const Analysis& analysis, const Side& side);
/// The summaries that either side has data for, and that apply to both.
std::vector<const Analysis*> comparableAnalyses(const Side& before, const Side& after);

} // namespace tickscope
