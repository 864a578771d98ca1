#include "table/budget/budgetrows.h"

#include "base/errors.h"
#include "base/parallel.h"
#include "base/pattern.h"
#include "base/text.h"
#include "table/matching.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <string_view>
#include <utility>

namespace tickscope {

namespace {

/// Writes at most three decimals and no trailing zeros, so 1500.000 is "1500".
std::string plainNumber(double value)
{
    std::string text = fmt::format("{:.3f}", value);
    text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.'))
        text.pop_back();
    return text;
}

/// A row's figure beside the one that it had in the baseline.
struct Change {
    /// Unset for a row that the baseline lacks.
    std::optional<double> before;
    double after;

    double percent() const
    {
        if (before.value_or(0) == 0)
            return after > 0 ? std::numeric_limits<double>::infinity() : 0;
        return 100 * (after - *before) / std::abs(*before);
    }

    std::string describe(std::string_view unit) const
    {
        const std::string has = fmt::format("has {}{}", plainNumber(after), unit);
        if (!before)
            return has + ", and is new";
        if (*before == 0)
            return has + ", and had 0";
        return fmt::format("{}, and had {} ({:+.1f}%)", has, plainNumber(*before), percent());
    }
};

} // namespace

void Measurements::add(Standing standing, const std::function<NamedRow()>& describe)
{
    ++count;
    if (!standing.excess) {
        if (++unknown <= mostNamed)
            firstUnknown.push_back(describe());
        return;
    }

    failing += *standing.excess > 0 ? 1 : 0;
    underMinimum += standing.isUnderMinimum ? 1 : 0;
    const auto place = std::ranges::upper_bound(worst, *standing.excess, std::greater(), &NamedRow::excess);
    if (place - worst.begin() == mostNamed)
        return;
    worst.insert(place, describe())->excess = *standing.excess;
    if (worst.size() > mostNamed)
        worst.pop_back();
}

BudgetRows::BudgetRows(const Budget& budget, const BudgetRule& rule, Table table)
    : m_rule(rule)
    , m_table(std::move(table))
    , m_column(findBudgetColumn(m_table, rule.column, ColumnUse::Figure, budget.path))
{
    for (const auto& [column, glob] : rule.where)
        m_filters.push_back({findBudgetColumn(m_table, column, ColumnUse::Key, budget.path), glob});
}

bool BudgetRows::matches(const Cells& cells) const
{
    return std::ranges::all_of(m_filters, [&](const Filter& filter) {
        const std::string text = m_table.exactText(cells[filter.column], filter.column);
        return matchesGlob(filter.glob, text);
    });
}

/// The key leaves the pid out, but threads often share a name.
std::string BudgetRows::nameOf(std::size_t row) const
{
    const auto column = m_table.find(pidColumn);
    const Cell pid = column ? m_table.row(row)[*column] : Cell();
    const auto* number = std::get_if<std::int64_t>(&pid);

    std::string name = keyOf(m_table, row);
    if (number && *number != 0)
        name += fmt::format(" (pid {})", *number);
    return name;
}

/// The figure is rounded as it is printed, so that a limit copied from a report holds.
std::optional<double> BudgetRows::valueIn(const Cells& cells) const
{
    return m_table.formatOf(m_column).printedNumber(cells[m_column]);
}

/// Where the rows' figures cannot be merged, the greatest stands for them.
std::optional<double> BudgetRows::mergedValueOf(const KeyedRows& rows, NameId key) const
{
    // Of a column that is no metric, merging keeps the first row's cell, which says nothing of the others.
    if (m_table.columns[m_column].isMetric()) {
        if (const auto value = valueIn(rows.mergedCells(key)))
            return value;
    }
    return valueIn(m_table.row(greatestRowOf(rows, key)));
}

std::size_t BudgetRows::greatestRowOf(const KeyedRows& rows, NameId key) const
{
    return std::ranges::max(rows.rowsOf(key), {}, [this](std::size_t row) { return valueIn(m_table.row(row)); });
}

Standing BudgetRows::standingOf(std::optional<double> value) const
{
    if (!value)
        return {};

    constexpr double noLimit = std::numeric_limits<double>::lowest();
    const double over = m_rule.max ? *value - *m_rule.max : noLimit;
    const double under = m_rule.min ? *m_rule.min - *value : noLimit;
    return {.excess = std::max(over, under), .isUnderMinimum = under > 0};
}

void BudgetRows::measureLimits(Measurements& measurements) const
{
    for (std::size_t row = 0; row < m_table.rowCount(); ++row) {
        const Cells cells = m_table.row(row);
        if (!matches(cells))
            continue;
        const auto value = valueIn(cells);
        measurements.add(standingOf(value), [&] {
            return NamedRow{nameOf(row), value ? "has " + plainNumber(*value) : "", linkOf(row)};
        });
    }
}

/// Makes a row for each category of the table's chart with each of its series. In the table of C-states, that is each
/// CPU with each state that any CPU has. A table with no chart has no such rows.
std::vector<Cells> BudgetRows::everyCombination() const
{
    if (!m_table.layout.chart)
        return {};
    const ChartLayout& chart = *m_table.layout.chart;

    std::set<Cell> categories;
    std::map<Cell, Cells> rowOfSeries;
    for (std::size_t row = 0; row < m_table.rowCount(); ++row) {
        const Cells cells = m_table.row(row);
        categories.insert(cells[chart.category]);
        rowOfSeries.try_emplace(cells[chart.series], cells);
    }

    std::vector<Cells> combinations;
    for (const Cell& category : categories) {
        for (const auto& [series, cells] : rowOfSeries) {
            Cells& combination = combinations.emplace_back(cells);
            combination[chart.category] = category;
        }
    }
    return combinations;
}

void BudgetRows::measureAbsent(const BudgetRows& whole, Measurements& measurements) const
{
    if (&whole == this && !m_table.layout.chart)
        return;

    NameTable names;
    std::vector<bool> isSeen;
    // Notes the name, and returns whether this is its first time.
    const auto seeFirst = [&](const std::string& name) {
        const NameId id = names.intern(name);
        isSeen.resize(names.size());
        const bool wasSeen = isSeen[id];
        isSeen[id] = true;
        return !wasSeen;
    };
    for (std::size_t row = 0; row < m_table.rowCount(); ++row)
        seeFirst(nameOf(row));

    const auto addAbsent = [&](const BudgetRows& rows) {
        for (std::size_t row = 0; row < rows.m_table.rowCount(); ++row) {
            if (!rows.matches(rows.m_table.row(row)))
                continue;
            const std::string name = rows.nameOf(row);
            if (!seeFirst(name))
                continue;

            // The link leaves its time out, as that is outside the range that was checked.
            const Link link = rows.linkOf(row);
            measurements.add(standingOf(0), [&] {
                return NamedRow{name, "has 0", {.row = link.row, .trace = link.trace}};
            });
        }
    };
    addAbsent(whole);

    BudgetRows combined = whole;
    combined.m_table.setRows(whole.everyCombination());
    addAbsent(combined);
}

/// One side's figure for each key.
struct BudgetRows::Figures {
    KeyedRows rows;

    /// By the key's first row. It is unset if it was not recorded.
    std::vector<std::optional<double>> values;
};

/// Sums over different lengths of time are compared as rates. Otherwise both divisors are 1 and there is no unit.
struct BudgetRows::Rates {
    double secondsBefore = 1;
    double secondsAfter = 1;
    std::string_view unit;
};

BudgetRows::Figures BudgetRows::figuresByKey(KeyRule keyRule, NameTable& keys, bool takesEveryRow) const
{
    std::vector<std::optional<double>> values(m_table.rowCount());
    KeyedRows rows(m_table, keyRule, keys, [&](std::size_t row, const Cells& cells) {
        values[row] = valueIn(cells);
        return takesEveryRow || matches(cells);
    });
    for (const NameId key : rows.keys()) {
        if (rows.hasSeveralRows(key))
            values[rows.rowsOf(key).front()] = mergedValueOf(rows, key);
    }
    return {std::move(rows), std::move(values)};
}

BudgetRows::Rates BudgetRows::ratesAgainst(const std::optional<BudgetRows>& baseline) const
{
    if (!baseline || !needsRate(baseline->m_table, m_table, m_table.columns[m_column]))
        return {};
    if (baseline->m_table.timeUnit != m_table.timeUnit)
        throw UsageError("one side's clock counts ticks and the other's seconds: set the clock rate (--clock-hz)");
    return {.secondsBefore = secondsOf(baseline->m_table).value_or(1),
            .secondsAfter = secondsOf(m_table).value_or(1),
            .unit = m_table.timeUnit == TimeUnit::Ticks ? " per 10^9 ticks" : " per second"};
}

Measurements BudgetRows::measureIncreases(const std::optional<BudgetRows>& baseline) const
{
    const KeyRule keyRule = baseline ? commonKeyRule(baseline->m_table, m_table) : keyRuleOf(m_table);
    NameTable keys;
    std::optional<Figures> own;
    std::optional<Figures> earlier;
    forEachInParallel(2, m_table.rowCount(), [&](std::size_t side) {
        if (side == 0) {
            own.emplace(figuresByKey(keyRule, keys, false));
        } else if (baseline) {
            // A scenario's number and a component's id are not the same in another run, so they must not narrow the
            // search.
            const bool goesByIdentity = m_table.rows->hasIdentities() || baseline->m_table.rows->hasIdentities();
            earlier.emplace(baseline->figuresByKey(keyRule, keys, goesByIdentity));
        }
    });

    const Figures& figures = own.value();
    const Rates rates = ratesAgainst(baseline);
    Measurements measurements;
    for (const NameId key : figures.rows.keys()) {
        const std::size_t row = figures.rows.firstRowOf(key).value_or(0);
        const auto earlierRow = earlier ? earlier->rows.firstRowOf(key) : std::nullopt;
        const auto value = figures.values[row];
        const auto earlierValue = earlier && earlierRow ? earlier->values[*earlierRow] : std::nullopt;
        if (!value || (earlierRow && !earlierValue)) {
            const std::string_view whose = value ? "the baseline's " : "";
            measurements.add({}, [&] { return NamedRow{fmt::format("{}{}", whose, keys[key]), "", linkOf(row)}; });
            continue;
        }

        Change change{.after = *value / rates.secondsAfter};
        if (earlierValue)
            change.before = *earlierValue / rates.secondsBefore;
        // Without this allowance, a rise of exactly the limit could fail by its last binary digit.
        constexpr double roundingError = 1e-9;
        const double excess = change.percent() - m_rule.maxIncreasePercent.value_or(0) - roundingError;
        measurements.add({excess}, [&] {
            return NamedRow{std::string(keys[key]), change.describe(rates.unit),
                            linkOf(greatestRowOf(figures.rows, key))};
        });
    }
    return measurements;
}

} // namespace tickscope
