#include "table/matching.h"

#include "base/errors.h"
#include "base/parallel.h"
#include "base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace tickscope {

namespace {

using Metric = Matching::Metric;
using Match = Matching::Match;

Metric::Rank rankOf(const Table& before, const Table& after, const TableColumn& column)
{
    if (needsRate(before, after, column))
        return Metric::Rank::Last;
    if (differInLength(before, after) && column.role != Role::Sum)
        return Metric::Rank::Middle;
    return Metric::Rank::First;
}

Metric rateOf(Metric sum)
{
    sum.name += "_per_s";
    sum.words.title += " per second";
    sum.isPerSecond = true;
    sum.rank = Metric::Rank::First;
    if (sum.format.unit == Unit::Count)
        sum.format.unit = Unit::Real;
    return sum;
}

std::vector<Metric> findMetrics(const Table& before, const Table& after)
{
    std::vector<Metric> metrics;
    for (std::size_t index = 0; index < after.columns.size(); ++index) {
        const TableColumn& column = after.columns[index];
        const auto beforeIndex = before.findHeading(after.heading(index));
        if (!column.isMetric() || !beforeIndex)
            continue;

        metrics.push_back({.name = after.heading(index),
                           .words = column.words,
                           .format = after.formatOf(index),
                           .beforeColumn = *beforeIndex,
                           .afterColumn = index,
                           .isHeadline = column.isHeadline,
                           .rank = rankOf(before, after, column)});
        if (needsRate(before, after, column) && after.timeUnit == TimeUnit::Nanoseconds)
            metrics.push_back(rateOf(metrics.back()));
    }
    return metrics;
}

std::string readableKey(const Table& table, std::size_t row, KeyRule rule)
{
    const Cells cells = table.row(row);
    if (const auto name = table.layout.nameColumn)
        return printable(table.exactText(cells[*name], *name));

    std::vector<std::string> parts;
    for (std::size_t column = 0; column < cells.size(); ++column) {
        if (rule != KeyRule::KeyColumns || !isKeyColumn(table.columns[column]))
            continue;

        const Cell& cell = cells[column];
        const std::string text = table.formatOf(column).readableText(cell);
        const bool isBareNumber = std::holds_alternative<std::int64_t>(cell) && text == table.exactText(cell, column);
        if (isBareNumber)
            parts.push_back(table.columns[column].words.title + ' ' + text);
        else if (!text.empty())
            parts.push_back(text);
    }
    return parts.empty() ? printable(keyOf(table, row, rule)) : fmt::format("{}", fmt::join(parts, ", "));
}

/// As it is printed, so that the printed delta is the difference of the printed values.
double valueOf(const Table& table, const Cells& cells, std::size_t column, bool isPerSecond)
{
    const auto value = table.number(cells[column], column);
    if (!value || !std::isfinite(*value))
        return std::numeric_limits<double>::quiet_NaN();
    return roundedAsPrinted(isPerSecond ? *value / secondsOf(table).value_or(1) : *value);
}

} // namespace

Nanos lengthOf(const Table& table)
{
    return table.range ? table.range->length() : table.length.value_or(0);
}

bool differInLength(const Table& before, const Table& after)
{
    constexpr double tolerance = 0.01;
    const auto from = secondsOf(before);
    const auto to = secondsOf(after);
    return from && to && std::abs(*from - *to) > tolerance * std::max(*from, *to);
}

bool needsRate(const Table& before, const Table& after, const TableColumn& column)
{
    const bool isAmount = column.unit == Unit::Count || column.unit == Unit::Duration;
    return column.role == Role::Sum && isAmount && differInLength(before, after);
}

std::optional<double> secondsOf(const Table& table)
{
    return lengthOf(table) > 0 ? std::optional(double(lengthOf(table)) / 1e9) : std::nullopt;
}

Cell Matching::Metric::cellOf(std::optional<double> value) const
{
    if (!value)
        return {};
    const bool isWhole = format.unit == Unit::Count && std::abs(*value) < 9e18;
    return isWhole ? integerCell(std::llround(*value)) : Cell(*value);
}

std::optional<double> Matching::Change::percent() const
{
    const auto difference = delta();
    if (!difference || *difference == 0)
        return difference;
    return *before == 0 ? std::nullopt : std::optional(100 * *difference / std::abs(*before));
}

Matching::Matching(Table beforeTable, Table afterTable)
    : before(std::move(beforeTable))
    , after(std::move(afterTable))
    , m_rule(commonKeyRule(before, after))
{
    if (before.timeUnit != after.timeUnit)
        throw UsageError("one side's clock counts ticks and the other's seconds: set the clock rate (--clock-hz)");
    metrics = findMetrics(before, after);
    if (metrics.empty())
        throw UsageError(fmt::format("the table '{}' has no figures to compare", after.name));

    matchRows();
    findScales();
}

KeyedRows Matching::readSide(bool isAfter, NameTable& keys)
{
    const Table& table = isAfter ? after : before;
    std::vector<double>& values = isAfter ? m_afterValues : m_beforeValues;
    values.resize(table.rowCount() * metrics.size());
    const auto noteValues = [&](std::size_t row, const Cells& cells) {
        for (std::size_t index = 0; index < metrics.size(); ++index) {
            const Metric& metric = metrics[index];
            const std::size_t column = isAfter ? metric.afterColumn : metric.beforeColumn;
            values[row * metrics.size() + index] = valueOf(table, cells, column, metric.isPerSecond);
        }
        return true;
    };

    KeyedRows rows(table, m_rule, keys, noteValues);
    for (const NameId key : rows.keys()) {
        if (rows.hasSeveralRows(key))
            noteValues(rows.rowsOf(key).front(), rows.mergedCells(key));
    }
    return rows;
}

void Matching::matchRows()
{
    NameTable keys;
    std::array<std::optional<KeyedRows>, 2> sides;
    forEachInParallel(sides.size(), before.rowCount() + after.rowCount(),
                      [&](std::size_t side) { sides[side].emplace(readSide(side == 1, keys)); });
    const KeyedRows& earlier = sides[0].value();
    const KeyedRows& later = sides[1].value();

    std::vector<NameId> order = earlier.keys();
    std::ranges::copy_if(later.keys(), std::back_inserter(order), [&](NameId key) { return !earlier.firstRowOf(key); });
    std::ranges::stable_sort(order, {}, [&](NameId key) { return keys[key]; });

    matches.reserve(order.size());
    for (const NameId key : order)
        matches.push_back({earlier.firstRowOf(key), later.firstRowOf(key)});
}

void Matching::findScales()
{
    for (std::size_t match = 0; match < matches.size(); ++match) {
        for (std::size_t metric = 0; metric < metrics.size(); ++metric) {
            const Change change = changeOf(match, metric);
            double& scale = metrics[metric].scale;
            scale = std::max({scale, std::abs(change.before.value_or(0)), std::abs(change.after.value_or(0))});
            figureCount += change.hasValue() ? 1 : 0;
        }
    }
}

bool Matching::hasChanged(std::size_t match) const
{
    for (std::size_t metric = 0; metric < metrics.size(); ++metric) {
        if (const Change change = changeOf(match, metric); change.before != change.after)
            return true;
    }
    return false;
}

std::string Matching::keyOf(const Match& match) const
{
    return tickscope::keyOf(match.after ? after : before, match.firstRow(), m_rule);
}

std::string Matching::readableKeyOf(const Match& match) const
{
    return readableKey(match.after ? after : before, match.firstRow(), m_rule);
}

Link Matching::linkOf(const Match& match) const
{
    if (match.after)
        return after.rows->link(match.firstRow());
    return {.position = before.rows->link(match.firstRow()).position};
}

} // namespace tickscope
