#include "table/matching.h"

#include "base/errors.h"
#include "base/text.h"
#include "table/compare.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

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

/// "CPU 3, C-state 0" for the key "3/0".
std::string readableKey(const Table& table, const KeyedRow& row, KeyRule rule)
{
    if (const auto name = table.layout.nameColumn)
        return printable(table.exactText(row.cells[*name], *name));

    std::vector<std::string> parts;
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
        if (rule != KeyRule::KeyColumns || !isKeyColumn(table.columns[column]))
            continue;

        const Cell& cell = row.cells[column];
        const std::string text = table.formatOf(column).readableText(cell);
        const bool isBareNumber = std::holds_alternative<std::int64_t>(cell) && text == table.exactText(cell, column);
        if (isBareNumber)
            parts.push_back(table.columns[column].words.title + ' ' + text);
        else if (!text.empty())
            parts.push_back(text);
    }
    return parts.empty() ? printable(row.key) : fmt::format("{}", fmt::join(parts, ", "));
}

/// In the order of their keys.
std::vector<Match> matchRows(const Table& before, const Table& after)
{
    const KeyRule rule = commonKeyRule(before, after);
    std::map<std::string, Match> byKey;
    for (const KeyedRow& row : mergeByKey(before, rule))
        byKey[row.key].before = row;
    for (const KeyedRow& row : mergeByKey(after, rule))
        byKey[row.key].after = row;

    std::vector<Match> matches;
    for (auto& [key, match] : byKey) {
        match.key = key;
        match.readableKey =
            match.after ? readableKey(after, *match.after, rule) : readableKey(before, *match.before, rule);
        matches.push_back(std::move(match));
    }
    return matches;
}

/// As it is printed, so that the printed delta is the difference of the printed values.
std::optional<double> valueOf(const Table& table, const KeyedRow& row, std::size_t column, bool isPerSecond)
{
    const auto value = table.number(row.cells[column], column);
    if (!value || !std::isfinite(*value))
        return std::nullopt;
    return parseReal(fmt::format("{:.3f}", isPerSecond ? *value / secondsOf(table).value_or(1) : *value));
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
{
    if (before.timeUnit != after.timeUnit)
        throw UsageError("one side's clock counts ticks and the other's seconds: set the clock rate (--clock-hz)");
    metrics = findMetrics(before, after);
    if (metrics.empty())
        throw UsageError(fmt::format("the table '{}' has no figures to compare", after.name));

    matches = matchRows(before, after);
    for (std::size_t match = 0; match < matches.size(); ++match) {
        for (std::size_t metric = 0; metric < metrics.size(); ++metric)
            addChange({match, metric});
    }

    std::ranges::stable_sort(changes, {}, [this](const Change& change) {
        const double size = sizeOf(change);
        return std::tuple(size == 0, metrics[change.metric].rank, -size);
    });
}

/// Fills in its values, and leaves it out if it has none.
void Matching::addChange(Change change)
{
    const Match& match = matches[change.match];
    Metric& metric = metrics[change.metric];
    if (match.before)
        change.before = valueOf(before, *match.before, metric.beforeColumn, metric.isPerSecond);
    if (match.after)
        change.after = valueOf(after, *match.after, metric.afterColumn, metric.isPerSecond);
    if (!change.before && !change.after)
        return;

    metric.scale = std::max({metric.scale, std::abs(change.before.value_or(0)), std::abs(change.after.value_or(0))});
    changes.push_back(change);
}

double Matching::sizeOf(const Change& change) const
{
    const bool isKnown = !matches[change.match].isOnBothSides() || change.delta();
    const double size = std::abs(change.after.value_or(0) - change.before.value_or(0));
    return isKnown && size > 0 ? size / metrics[change.metric].scale : 0;
}

Link Matching::linkOf(const Match& match) const
{
    if (match.after)
        return after.rows->link(match.after->rows.front());
    return {.position = before.rows->link(match.before->rows.front()).position};
}

} // namespace tickscope
