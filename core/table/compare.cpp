#include "table/compare.h"

#include "base/errors.h"
#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace tickscope {

namespace {

const TableColumns columns{comparison::key,       {"metric"},
                           comparison::before,    comparison::after,
                           {"delta", Unit::Real}, {"delta_pct", Unit::Real}};

/// The same columns, in their order.
enum ColumnIndex : std::uint8_t { KeyColumn, MetricColumn, BeforeColumn, AfterColumn, DeltaColumn, PercentColumn };

/// A column that both sides have, or its rate.
struct Metric {
    /// If the sides' lengths differ, shares and rates come first, and sums, which grow with the length, last.
    enum class Rank : std::uint8_t { First, Middle, Last };

    std::string name;
    std::string readableName;
    CellFormat format;
    std::size_t beforeColumn = 0;
    std::size_t afterColumn = 0;
    bool isPerSecond = false;
    Rank rank = Rank::First;

    /// The largest value on either side, which makes changes of different metrics comparable.
    double scale = 0;
};

/// The rows with one key, on either side or on both.
struct Match {
    std::string key;
    std::string readableKey;
    std::optional<KeyedRow> before;
    std::optional<KeyedRow> after;

    bool isOnBothSides() const { return before && after; }
};

/// One row of a comparison. The first two are indexes.
struct Change {
    std::size_t match = 0;
    std::size_t metric = 0;
    std::optional<double> before;
    std::optional<double> after;
};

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
    sum.readableName += " per second";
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
                           .readableName = after.readableHeading(index),
                           .format = after.formatOf(index),
                           .beforeColumn = *beforeIndex,
                           .afterColumn = index,
                           .rank = rankOf(before, after, column)});
        if (needsRate(before, after, column) && after.timeUnit == TimeUnit::Nanoseconds)
            metrics.push_back(rateOf(metrics.back()));
    }
    return metrics;
}

/// "cpu 3, state 0" for the key "3/0".
std::string readableKey(const Table& table, const KeyedRow& row, KeyRule rule)
{
    std::vector<std::string> parts;
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
        if (rule != KeyRule::KeyColumns || !isKeyColumn(table.columns[column]))
            continue;

        const Cell& cell = row.cells[column];
        const std::string text = table.formatOf(column).readableText(cell);
        const bool isBareNumber = std::holds_alternative<std::int64_t>(cell) && text == table.exactText(cell, column);
        if (isBareNumber)
            parts.push_back(table.readableHeading(column) + ' ' + text);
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

/// The arrow and the sign before a change.
std::string directionOf(double change)
{
    if (change > 0)
        return "▲ +";
    return change < 0 ? "▼ " : "";
}

class ComparisonRows : public TableRows {
public:
    ComparisonRows(const Table& before, const Table& after, std::vector<Metric> metrics)
        : m_after(after)
        , m_metrics(std::move(metrics))
        , m_matches(matchRows(before, after))
    {
        for (std::size_t match = 0; match < m_matches.size(); ++match) {
            for (std::size_t metric = 0; metric < m_metrics.size(); ++metric)
                addChange(before, {match, metric});
        }
        std::ranges::stable_sort(m_changes, {}, [this](const Change& change) { return sortKeyOf(change); });
    }

    std::size_t size() const override { return m_changes.size(); }

    Cells cells(std::size_t row) const override
    {
        const Change& change = m_changes[row];
        const Match& match = m_matches[change.match];
        const Metric& metric = m_metrics[change.metric];
        Cells cells{match.key, metric.name, figureCell(metric, change.before), figureCell(metric, change.after),
                    {},        {}};
        if (!match.isOnBothSides()) {
            cells[PercentColumn] = textCell(match.after ? "new" : "gone");
        } else if (change.before && change.after) {
            const double delta = *change.after - *change.before;
            cells[DeltaColumn] = figureCell(metric, delta);
            if (delta == 0)
                cells[PercentColumn] = 0.0;
            else if (*change.before != 0)
                cells[PercentColumn] = 100 * delta / std::abs(*change.before);
        }
        return cells;
    }

    Link link(std::size_t row) const override
    {
        const Match& match = matchOf(row);
        return match.after ? m_after.rows->link(match.after->rows.front()) : Link{};
    }

    bool isMarked(std::size_t row) const override { return !matchOf(row).isOnBothSides(); }

    /// The unit of a figure depends on its row's metric.
    std::optional<std::string> readableText(std::size_t row, std::size_t column) const override
    {
        const Metric& metric = m_metrics[m_changes[row].metric];
        if (column == KeyColumn)
            return matchOf(row).readableKey;
        if (column == MetricColumn)
            return metric.readableName;

        const Cell cell = cells(row)[column];
        const auto value = CellFormat{Unit::Real}.number(cell);
        if (!value)
            return std::nullopt;
        if (column == BeforeColumn || column == AfterColumn)
            return metric.format.readableText(cell);
        if (column == PercentColumn)
            return directionOf(*value) + fmt::format("{:.1f} %", *value);
        if (metric.format.unit == Unit::Percent)
            return directionOf(*value) + fmt::format("{:.2f} points", *value);
        return directionOf(*value) + metric.format.readableText(cell);
    }

private:
    static Cell figureCell(const Metric& metric, std::optional<double> value)
    {
        if (!value)
            return {};
        const bool isWhole = metric.format.unit == Unit::Count && std::abs(*value) < 9e18;
        return isWhole ? integerCell(std::llround(*value)) : Cell(*value);
    }

    const Match& matchOf(std::size_t row) const { return m_matches[m_changes[row].match]; }

    /// Fills in its values, and leaves it out if it has none.
    void addChange(const Table& before, Change change)
    {
        const Match& match = m_matches[change.match];
        Metric& metric = m_metrics[change.metric];
        if (match.before)
            change.before = valueOf(before, *match.before, metric.beforeColumn, metric.isPerSecond);
        if (match.after)
            change.after = valueOf(m_after, *match.after, metric.afterColumn, metric.isPerSecond);
        if (!change.before && !change.after)
            return;

        metric.scale =
            std::max({metric.scale, std::abs(change.before.value_or(0)), std::abs(change.after.value_or(0))});
        m_changes.push_back(change);
    }

    /// What did not change comes last. The rest go by their metric's rank, and then the largest first.
    std::tuple<bool, Metric::Rank, double> sortKeyOf(const Change& change) const
    {
        const Metric& metric = m_metrics[change.metric];
        const bool isKnown = !m_matches[change.match].isOnBothSides() || (change.before && change.after);
        const double size = std::abs(change.after.value_or(0) - change.before.value_or(0));
        if (!isKnown || size == 0)
            return {true, metric.rank, 0};
        return {false, metric.rank, -size / metric.scale};
    }

    Table m_after;
    std::vector<Metric> m_metrics;
    std::vector<Match> m_matches;
    std::vector<Change> m_changes;
};

std::string noteOnLengths(const Table& before, const Table& after)
{
    if (!differInLength(before, after))
        return {};
    const TimeUnit unit = after.timeUnit;
    const std::string_view order = unit == TimeUnit::Ticks ? "sums come last" : "shares and rates come first";
    return fmt::format("The sides differ in length ({} before, {} after), so {}.",
                       formatDuration(lengthOf(before), unit), formatDuration(lengthOf(after), unit), order);
}

} // namespace

Table compareTables(const Table& before, const Table& after)
{
    if (before.timeUnit != after.timeUnit)
        throw UsageError("one side's clock counts ticks and the other's seconds: set the clock rate (--clock-hz)");
    std::vector<Metric> metrics = findMetrics(before, after);
    if (metrics.empty())
        throw UsageError(fmt::format("the table '{}' has no figures to compare", after.name));

    return {.name = after.name,
            .columns = columns,
            .rows = std::make_shared<ComparisonRows>(before, after, std::move(metrics)),
            .timeUnit = after.timeUnit,
            .range = after.range,
            .note = noteOnLengths(before, after),
            .caveat = after.caveat.empty() ? before.caveat : after.caveat};
}

bool isChange(const Table& compared, std::size_t row)
{
    const Cells cells = compared.row(row);
    return cells[compared.indexOf(comparison::before)] != cells[compared.indexOf(comparison::after)];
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

bool isComparable(const Analysis& analysis, const TraceScope& side)
{
    return !analysis.isList && analysis.appliesToAny(side.traces);
}

std::vector<const Analysis*> comparableAnalyses(Analyses candidates, const TraceScope& before, const TraceScope& after)
{
    std::vector<const Analysis*> comparable;
    for (const Analysis* analysis : candidates) {
        const bool appliesToBoth = isComparable(*analysis, before) && isComparable(*analysis, after);
        const bool hasData = analysis->isOfferedForAny(before.traces) || analysis->isOfferedForAny(after.traces);
        if (analysis->panel && appliesToBoth && hasData)
            comparable.push_back(analysis);
    }
    return comparable;
}

} // namespace tickscope
