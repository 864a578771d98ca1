#include "table/budget/budgetrows.h"

#include "base/pattern.h"
#include "base/text.h"
#include "table/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace tickscope {

namespace {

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

std::string plainNumber(double value)
{
    std::string text = fmt::format("{:.3f}", value);
    text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.'))
        text.pop_back();
    return text;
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
    const auto value = m_table.number(cells[m_column], m_column);
    if (!value || !std::isfinite(*value))
        return value;
    return parseReal(m_table.exactText(cells[m_column], m_column));
}

/// Where the rows' figures cannot be merged, the greatest stands for them.
std::optional<double> BudgetRows::valueOf(const KeyedRow& merged) const
{
    if (const auto value = valueIn(merged.cells))
        return value;

    std::optional<double> greatest;
    for (const std::size_t row : merged.rows)
        greatest = std::max(greatest, valueIn(m_table.row(row)));
    return greatest;
}

Measurement BudgetRows::measure(std::string name, std::optional<double> value, const Link& link) const
{
    if (!value)
        return {.name = std::move(name), .link = link};

    constexpr double noLimit = std::numeric_limits<double>::lowest();
    const double over = m_rule.max ? *value - *m_rule.max : noLimit;
    const double under = m_rule.min ? *m_rule.min - *value : noLimit;
    return {.name = std::move(name),
            .text = "has " + plainNumber(*value),
            .excess = std::max(over, under),
            .isUnderMinimum = under > 0,
            .link = link};
}

std::vector<Measurement> BudgetRows::measureLimits() const
{
    std::vector<Measurement> measurements;
    for (std::size_t row = 0; row < m_table.rowCount(); ++row) {
        const Cells cells = m_table.row(row);
        if (matches(cells))
            measurements.push_back(measure(nameOf(row), valueIn(cells), linkOf(row)));
    }
    return measurements;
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

std::vector<Measurement> BudgetRows::measureAbsent(const BudgetRows& whole) const
{
    std::set<std::string> seen;
    for (std::size_t row = 0; row < m_table.rowCount(); ++row)
        seen.insert(nameOf(row));

    std::vector<Measurement> measurements;
    const auto addAbsent = [&](const BudgetRows& rows) {
        for (std::size_t row = 0; row < rows.m_table.rowCount(); ++row) {
            if (!rows.matches(rows.m_table.row(row)))
                continue;
            const std::string name = rows.nameOf(row);
            const bool isAbsent = seen.insert(name).second;
            if (!isAbsent)
                continue;

            // The link leaves its time out, as that is outside the range that was checked.
            const Link link = rows.linkOf(row);
            measurements.push_back(measure(name, 0, {.row = link.row, .trace = link.trace}));
        }
    };
    addAbsent(whole);

    BudgetRows combined = whole;
    combined.m_table.setRows(whole.everyCombination());
    addAbsent(combined);
    return measurements;
}

/// What the rows are compared with. It is empty where the baseline lacks the table.
struct BudgetRows::BaselineFigures {
    /// The figure of each row, by its key. It is unset if it was not recorded.
    std::unordered_map<std::string, std::optional<double>> values;

    /// Sums over different lengths of time are compared as rates. Otherwise both divisors are 1 and there is no unit.
    double secondsBefore = 1;
    double secondsAfter = 1;
    std::string_view rateUnit;
};

BudgetRows::BaselineFigures BudgetRows::figuresOf(const BudgetRows& baseline, KeyRule keyRule) const
{
    // A scenario's number and a component's id are not the same in another run, so they must not narrow the search.
    const bool goesByIdentity = m_table.rows->hasIdentities() || baseline.m_table.rows->hasIdentities();
    const auto accepts = [&](const Cells& cells) { return goesByIdentity || baseline.matches(cells); };

    BaselineFigures figures;
    for (const KeyedRow& row : mergeByKey(baseline.m_table, keyRule, accepts))
        figures.values[row.key] = baseline.valueOf(row);

    if (needsRate(baseline.m_table, m_table, m_table.columns[m_column])) {
        figures.secondsBefore = secondsOf(baseline.m_table).value_or(1);
        figures.secondsAfter = secondsOf(m_table).value_or(1);
        figures.rateUnit = m_table.timeUnit == TimeUnit::Ticks ? " per 10^9 ticks" : " per second";
    }
    return figures;
}

Measurement BudgetRows::measureIncrease(const KeyedRow& row, const BaselineFigures& baseline) const
{
    const Link link = linkOf(row.rows.front());
    const auto value = valueOf(row);
    if (!value)
        return {.name = row.key, .link = link};

    Change change{.after = *value / baseline.secondsAfter};
    if (const auto found = baseline.values.find(row.key); found != baseline.values.end()) {
        const std::optional<double> earlier = found->second;
        if (!earlier)
            return {.name = "the baseline's " + row.key, .link = link};
        change.before = *earlier / baseline.secondsBefore;
    }

    // Without this allowance, a rise of exactly the limit could fail by its last binary digit.
    constexpr double roundingError = 1e-9;
    const double excess = change.percent() - m_rule.maxIncreasePercent.value_or(0) - roundingError;
    return {.name = row.key, .text = change.describe(baseline.rateUnit), .excess = excess, .link = link};
}

std::vector<Measurement> BudgetRows::measureIncreases(const std::optional<BudgetRows>& baseline) const
{
    const KeyRule keyRule = baseline ? commonKeyRule(baseline->m_table, m_table) : keyRuleOf(m_table);
    const BaselineFigures figures = baseline ? figuresOf(*baseline, keyRule) : BaselineFigures();
    const auto accepts = [this](const Cells& cells) { return matches(cells); };

    std::vector<Measurement> measurements;
    for (const KeyedRow& row : mergeByKey(m_table, keyRule, accepts))
        measurements.push_back(measureIncrease(row, figures));
    return measurements;
}

} // namespace tickscope
