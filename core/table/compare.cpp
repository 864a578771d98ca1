#include "table/compare.h"

#include "base/text.h"
#include "table/statistics.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <variant>

namespace tickscope {

namespace {

enum ComparisonColumn : std::uint8_t { KeyColumn, MetricColumn, BeforeColumn, AfterColumn, DeltaColumn, PercentColumn };

bool isKeyColumn(const TableColumn& column)
{
    return column.role == Role::Key && column.name != "source";
}

Cell mergeColumn(const Table& table, const std::vector<Cells>& rows, std::size_t column)
{
    const Role role = table.columns[column].role;
    if (rows.size() == 1 || !table.columns[column].isMetric())
        return rows.front()[column];
    Cell merged;
    double weighted = 0;
    double weights = 0;
    for (const Cells& cells : rows) {
        const auto value = table.number(cells[column], column);
        const auto known = table.number(merged, column);
        if (value && role == Role::Sum)
            merged = sumOf(merged, cells[column]);
        else if (value
                 && ((role == Role::Least && (!known || value < known)) || (role == Role::Greatest && value > known)))
            merged = cells[column];
        if (value && role == Role::Mean && table.weight) {
            const double weight = table.number(cells[*table.weight], *table.weight).value_or(0);
            weighted += *value * weight;
            weights += weight;
        }
    }
    return weights > 0 ? Cell(weighted / weights) : merged;
}

struct Metric {
    std::string name;
    Unit unit;
    std::size_t beforeColumn;
    std::size_t afterColumn;
    bool isPerSecond = false;
    /// If the sides' lengths differ, shares and rates come first, and sums, which grow with the length, last.
    enum Rank : std::uint8_t { First, Middle, Last } rank = First;
    /// The largest value on either side, which makes changes of different metrics comparable.
    double scale = 0;
};

struct Change {
    const std::string* key;
    std::size_t metric;
    std::optional<double> before;
    std::optional<double> after;
    /// "new" or "gone", or empty for a row on both sides.
    std::string_view presence;
    std::optional<std::size_t> afterRow;
};

Nanos lengthOf(const Table& table)
{
    return table.range ? table.range->length() : table.length.value_or(0);
}

bool differInLength(const Table& before, const Table& after)
{
    const auto from = secondsOf(before);
    const auto to = secondsOf(after);
    return from && to && std::abs(*from - *to) > 0.01 * std::max(*from, *to);
}

std::vector<Metric> metricsOf(const Table& before, const Table& after)
{
    const bool differ = differInLength(before, after);
    std::vector<Metric> metrics;
    for (std::size_t column = 0; column < after.columns.size(); ++column) {
        const TableColumn& own = after.columns[column];
        const auto other = before.findColumn(after.heading(column));
        if (!own.isMetric() || !other)
            continue;
        const bool growsWithLength = needsRate(before, after, own);
        metrics.push_back({after.heading(column), own.unit, *other, column, false,
                           growsWithLength                   ? Metric::Last
                           : differ && own.role != Role::Sum ? Metric::Middle
                                                             : Metric::First});
        if (growsWithLength && after.timeUnit == TimeUnit::Nanoseconds)
            metrics.push_back({after.heading(column) + "_per_s", own.unit == Unit::Count ? Unit::Real : own.unit,
                               *other, column, true});
    }

    return metrics;
}

/// As it is printed, so that the printed delta is the difference of the printed values.
std::optional<double> valueOf(const Table& table, const KeyedRow* row, std::size_t column, bool isPerSecond)
{
    const auto value = row ? table.number(row->cells[column], column) : std::nullopt;
    if (!value || !std::isfinite(*value))
        return std::nullopt;
    return parseReal(fmt::format("{:.3f}", isPerSecond ? *value / secondsOf(table).value_or(1) : *value));
}

Cells cellsOf(const Change& change, const Metric& metric)
{
    const auto cell = [&](std::optional<double> value) {
        return !value                                                ? Cell()
             : metric.unit == Unit::Count && std::abs(*value) < 9e18 ? whole(std::llround(*value))
                                                                     : Cell(*value);
    };
    Cells cells{*change.key, metric.name, cell(change.before), cell(change.after), {}, {}};
    if (!change.presence.empty()) {
        cells[PercentColumn] = textCell(change.presence);
    } else if (change.before && change.after) {
        const double delta = *change.after - *change.before;
        cells[DeltaColumn] = cell(delta);
        if (*change.before != 0 || delta == 0)
            cells[PercentColumn] = delta == 0 ? 0.0 : 100 * delta / std::abs(*change.before);
    }

    return cells;
}

/// "cpu 3, state 0" for the key "3/0".
std::string readableKey(const Table& table, const KeyedRow& row)
{
    std::vector<std::string> parts;
    for (std::size_t column = 0; column < row.cells.size() && !table.identity; ++column) {
        if (!isKeyColumn(table.columns[column]))
            continue;
        const std::string text = table.readableText(row.cells, column);
        const bool isBareNumber = std::holds_alternative<std::int64_t>(row.cells[column])
                               && text == table.exactText(row.cells[column], column);
        if (!text.empty())
            parts.push_back(isBareNumber ? table.readableHeading(column) + ' ' + text : text);
    }
    return parts.empty() ? printable(row.key) : fmt::format("{}", fmt::join(parts, ", "));
}

/// Words a comparison's cells for people. The unit of a figure depends on its row's metric.
class Wording {
public:
    Wording(const Table& after, const std::vector<Metric>& metrics, std::map<std::string, std::string> keys)
        : m_units{.columns = {{"", Unit::Real}}, .timeUnit = after.timeUnit}
        , m_headings{""}
        , m_keys(std::move(keys))
    {
        for (const Metric& metric : metrics) {
            m_units.columns.push_back({metric.name, metric.unit});
            m_headings.push_back(after.readableHeading(metric.afterColumn) + (metric.isPerSecond ? " per second" : ""));
        }
    }

    std::optional<std::string> textOf(const Cells& cells, std::size_t column) const
    {
        if (column == KeyColumn)
            return m_keys.at(std::get<std::string>(cells[KeyColumn]));
        const auto metric = m_units.findColumn(std::get<std::string>(cells[MetricColumn]));
        if (metric && column == MetricColumn)
            return m_headings[*metric];
        const auto value = m_units.number(cells[column], 0);
        if (!metric || !value)
            return std::nullopt;
        if (column < DeltaColumn)
            return m_units.readableText(cells[column], *metric);
        const std::string direction = *value > 0 ? "▲ +" : *value < 0 ? "▼ " : "";
        if (column == PercentColumn)
            return direction + fmt::format("{:.1f} %", *value);
        return direction
             + (m_units.columns[*metric].unit == Unit::Percent ? fmt::format("{:.2f} points", *value)
                                                               : m_units.readableText(cells[column], *metric));
    }

private:
    Table m_units;
    std::vector<std::string> m_headings;
    std::map<std::string, std::string> m_keys;
};

} // namespace

std::optional<double> secondsOf(const Table& table)
{
    return lengthOf(table) > 0 ? std::optional(double(lengthOf(table)) / 1e9) : std::nullopt;
}

bool needsRate(const Table& before, const Table& after, const TableColumn& column)
{
    const bool isAmount = column.unit == Unit::Count || column.unit == Unit::Duration;
    return column.role == Role::Sum && isAmount && differInLength(before, after);
}

void matchAlike(Table& before, Table& after)
{
    if (!before.identity || !after.identity)
        before.identity = after.identity = {};
}

std::string keyOf(const Table& table, std::size_t row)
{
    if (table.identity)
        return table.identity(row);
    const Cells cells = table.row(row);
    std::vector<std::string> parts;
    for (std::size_t column = 0; column < cells.size(); ++column) {
        if (isKeyColumn(table.columns[column]))
            parts.push_back(table.exactText(cells[column], column));
    }

    return fmt::format("{}", fmt::join(parts, "/"));
}

std::vector<KeyedRow> mergeByKey(const Table& table, const std::function<bool(const Cells&)>& accepts)
{
    std::vector<KeyedRow> keyed;
    std::unordered_map<std::string, std::size_t> places;
    for (std::size_t row = 0; row < table.rowCount; ++row) {
        if (accepts && !accepts(table.row(row)))
            continue;
        const auto [entry, isNew] = places.try_emplace(keyOf(table, row), keyed.size());
        if (isNew)
            keyed.push_back({entry->first});
        keyed[entry->second].rows.push_back(row);
    }

    for (KeyedRow& merged : keyed) {
        std::vector<Cells> rows;
        std::ranges::transform(merged.rows, std::back_inserter(rows), table.row);
        for (std::size_t column = 0; column < table.columns.size(); ++column)
            merged.cells.push_back(mergeColumn(table, rows, column));
    }

    return keyed;
}

Distribution distributionOfKey(const Table& table, const std::string& key, const Progress& progress)
{
    Distribution all{.unit = table.timeUnit};
    for (std::size_t row = 0; table.distribution && row < table.rowCount; ++row) {
        if (keyOf(table, row) != key)
            continue;
        Distribution part = table.distribution(row, progress);
        if (all.title.empty()) {
            all = std::move(part);
        } else if (part.trace == all.trace) {
            all.title = key;
            all.samples.insert(all.samples.end(), part.samples.begin(), part.samples.end());
        }
    }
    sortByTime(all);
    return all;
}

Table compareTables(Table before, Table after)
{
    matchAlike(before, after);
    if (before.timeUnit != after.timeUnit)
        throw UsageError("one side's clock counts ticks and the other's seconds: set the clock rate (--clock-hz)");
    std::vector<Metric> metrics = metricsOf(before, after);
    if (metrics.empty())
        throw UsageError(fmt::format("the table '{}' has no figures to compare", after.name));

    using Sides = std::map<std::string, std::array<const KeyedRow*, 2>>;
    const auto sides = std::make_shared<Sides>();
    const std::array keyed{mergeByKey(before), mergeByKey(after)};
    for (std::size_t side = 0; side < 2; ++side) {
        for (const KeyedRow& row : keyed[side])
            (*sides)[row.key][side] = &row;
    }

    std::vector<Change> changes;
    for (const auto& [key, rows] : *sides) {
        for (std::size_t index = 0; index < metrics.size(); ++index) {
            Metric& metric = metrics[index];
            const Change change{&key,
                                index,
                                valueOf(before, rows[0], metric.beforeColumn, metric.isPerSecond),
                                valueOf(after, rows[1], metric.afterColumn, metric.isPerSecond),
                                !rows[0]   ? "new"
                                : !rows[1] ? "gone"
                                           : "",
                                rows[1] ? std::optional(rows[1]->rows.front()) : std::nullopt};
            metric.scale =
                std::max({metric.scale, std::abs(change.before.value_or(0)), std::abs(change.after.value_or(0))});
            if (change.before || change.after)
                changes.push_back(change);
        }
    }
    std::ranges::stable_sort(changes, {}, [&](const Change& change) {
        const Metric& metric = metrics[change.metric];
        const bool isKnown = !change.presence.empty() || (change.before && change.after);
        const double size = isKnown ? std::abs(change.after.value_or(0) - change.before.value_or(0)) : 0;
        return std::tuple(size == 0, metric.rank, size == 0 ? 0 : -size / metric.scale);
    });

    Table table{.name = after.name,
                .columns = {{"key"},
                            {"metric"},
                            {"before", Unit::Real},
                            {"after", Unit::Real},
                            {"delta", Unit::Real},
                            {"delta_pct", Unit::Real}},
                .timeUnit = after.timeUnit,
                .range = after.range,
                .caveat = after.caveat.empty() ? before.caveat : after.caveat,
                .owners = {sides}};
    if (differInLength(before, after))
        table.note = fmt::format("The sides differ in length ({} before, {} after), so {}.",
                                 formatDuration(lengthOf(before), after.timeUnit),
                                 formatDuration(lengthOf(after), after.timeUnit),
                                 after.timeUnit == TimeUnit::Ticks ? "sums come last" : "shares and rates come first");
    const auto& items = table.setItems(
        std::move(changes), [metrics](const Change& change) { return cellsOf(change, metrics[change.metric]); });

    std::map<std::string, std::string> keys;
    for (const auto& [key, rows] : *sides)
        keys.emplace_hint(keys.end(), key, rows[1] ? readableKey(after, *rows[1]) : readableKey(before, *rows[0]));
    table.readable = [wording = std::make_shared<const Wording>(after, metrics, std::move(keys))](
                         const Cells& cells, std::size_t column) { return wording->textOf(cells, column); };
    table.isMarked = [](const Cells& cells) { return std::holds_alternative<std::string>(cells[PercentColumn]); };
    if (after.link) {
        table.link = [&items, after](std::size_t row) {
            const auto own = items[row].afterRow;
            return own ? after.link(*own) : Link{};
        };
    }

    return table;
}

bool isChange(const Cells& comparisonRow)
{
    return comparisonRow[BeforeColumn] != comparisonRow[AfterColumn];
}

bool isComparable(const Analysis& analysis, const Side& side)
{
    return !analysis.isList && std::ranges::any_of(side.traces, [&](const PlacedTrace& placed) {
        return analysis.appliesTo(*placed.trace);
    });
}

std::vector<const Analysis*> comparableAnalyses(const Side& before, const Side& after)
{
    const auto any = [](const Side& side, auto test) {
        return std::ranges::any_of(side.traces, [&](const PlacedTrace& placed) { return test(*placed.trace); });
    };
    std::vector<const Analysis*> comparable;
    for (const Analysis* analysis : analyses()) {
        const auto isOffered = [&](const Trace& trace) { return analysis->isOfferedFor(trace); };
        if (!analysis->panel.empty() && isComparable(*analysis, before) && isComparable(*analysis, after)
            && (any(before, isOffered) || any(after, isOffered)))
            comparable.push_back(analysis);
    }

    return comparable;
}

} // namespace tickscope
