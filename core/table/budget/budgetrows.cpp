#include "table/budget/budgetrows.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <unordered_map>

#include <fnmatch.h>

namespace tickscope {

namespace {

/// `from` is unset for a row that is new.
Measurement measureIncrease(double value, std::optional<double> from, double limit, std::string_view unit)
{
    // Or a rise of exactly the limit could fail by its last binary digit.
    constexpr double roundingError = 1e-9;
    const std::string has = fmt::format("has {}{}", plainNumber(value), unit);
    if (from.value_or(0) == 0) {
        const double percent = value > 0 ? std::numeric_limits<double>::infinity() : 0;
        return {.text = has + (from ? ", and had 0" : ", and is new"), .excess = percent - limit - roundingError};
    }
    const double percent = 100 * (value - *from) / std::abs(*from);
    return {.text = fmt::format("{}, and had {} ({:+.1f}%)", has, plainNumber(*from), percent),
            .excess = percent - limit - roundingError};
}

} // namespace

std::string plainNumber(double value)
{
    std::string text = fmt::format("{:.3f}", value);
    text.erase(text.find_last_not_of('0') + 1);
    return text.ends_with('.') ? text.substr(0, text.size() - 1) : text;
}

BudgetRows::BudgetRows(const Budget& budget, const BudgetRule& rule, Table table)
    : m_rule(rule)
    , m_table(std::move(table))
    , m_column(findBudgetColumn(m_table, rule.column, true, budget.path))
{
    for (const auto& [column, glob] : rule.where)
        m_filters.emplace_back(findBudgetColumn(m_table, column, false, budget.path), glob);
}

bool BudgetRows::matches(const Cells& cells) const
{
    return std::ranges::all_of(m_filters, [&](const auto& filter) {
        const std::string text = m_table.exactText(cells[filter.first], filter.first);
        return text == filter.second || fnmatch(filter.second.c_str(), text.c_str(), FNM_NOESCAPE) == 0;
    });
}

/// The key leaves the pid out, but threads often share a name.
std::string BudgetRows::nameOf(std::size_t row) const
{
    const auto column = m_table.findColumn("pid");
    const Cell pid = column ? m_table.row(row)[*column] : Cell();
    const auto* number = std::get_if<std::int64_t>(&pid);
    return keyOf(m_table, row) + (number && *number != 0 ? fmt::format(" (pid {})", *number) : "");
}

/// As it is printed, so that a limit copied from a report holds.
std::optional<double> BudgetRows::valueIn(const Cells& cells) const
{
    const auto value = m_table.number(cells[m_column], m_column);
    return value && std::isfinite(*value) ? parseReal(m_table.exactText(cells[m_column], m_column)) : value;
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
    constexpr double never = std::numeric_limits<double>::lowest();
    const double over = m_rule.max ? *value - *m_rule.max : never;
    const double under = m_rule.min ? *m_rule.min - *value : never;
    return {std::move(name), "has " + plainNumber(*value), std::max(over, under), under > 0, link};
}

std::vector<Measurement> BudgetRows::measureLimits() const
{
    std::vector<Measurement> measurements;
    for (std::size_t row = 0; row < m_table.rowCount(); ++row) {
        if (const Cells cells = m_table.row(row); matches(cells))
            measurements.push_back(measure(nameOf(row), valueIn(cells), linkOf(row)));
    }
    return measurements;
}

/// Of a table like that of C-states: a row for each CPU with each state that any CPU has.
std::vector<Cells> BudgetRows::everyCombination() const
{
    if (!m_table.chart)
        return {};
    std::set<Cell> categories;
    std::map<Cell, Cells> bySeries;
    for (std::size_t row = 0; row < m_table.rowCount(); ++row) {
        const Cells cells = m_table.row(row);
        categories.insert(cells[m_table.chart->category]);
        bySeries.try_emplace(cells[m_table.chart->series], cells);
    }

    std::vector<Cells> combinations;
    for (const Cell& category : categories) {
        for (const auto& [series, cells] : bySeries)
            combinations.emplace_back(cells)[m_table.chart->category] = category;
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
            if (!rows.matches(rows.m_table.row(row)) || !seen.insert(rows.nameOf(row)).second)
                continue;
            const Link link = rows.linkOf(row);
            measurements.push_back(measure(rows.nameOf(row), 0, {.row = link.row, .trace = link.trace}));
        }
    };
    addAbsent(whole);

    BudgetRows combined = whole;
    combined.m_table.setRows(whole.everyCombination());
    combined.m_table.link = {};
    addAbsent(combined);
    return measurements;
}

std::vector<Measurement> BudgetRows::measureIncreases(std::optional<BudgetRows> baseline) const
{
    BudgetRows own = *this;
    std::unordered_map<std::string, std::optional<double>> earlier;
    double ownSeconds = 1;
    double earlierSeconds = 1;
    std::string_view unit;
    if (baseline) {
        // A scenario's number and a component's id are not the same in another run, so they must not narrow the search.
        const bool goesByIdentity = m_table.identity || baseline->m_table.identity;
        matchAlike(baseline->m_table, own.m_table);
        const auto accepts = [&](const Cells& cells) { return goesByIdentity || baseline->matches(cells); };
        for (const KeyedRow& row : mergeByKey(baseline->m_table, accepts))
            earlier[row.key] = baseline->valueOf(row);

        if (needsRate(baseline->m_table, m_table, m_table.columns[m_column])) {
            ownSeconds = secondsOf(m_table).value_or(1);
            earlierSeconds = secondsOf(baseline->m_table).value_or(1);
            unit = m_table.timeUnit == TimeUnit::Ticks ? " per 10^9 ticks" : " per second";
        }
    }

    std::vector<Measurement> measurements;
    for (const KeyedRow& row : mergeByKey(own.m_table, [this](const Cells& cells) { return matches(cells); })) {
        const auto value = valueOf(row);
        const auto before = earlier.find(row.key);
        const bool isNew = before == earlier.end();
        Measurement& measurement = measurements.emplace_back();
        if (value && (isNew || before->second)) {
            const auto from = isNew ? std::nullopt : std::optional(*before->second / earlierSeconds);
            measurement = measureIncrease(*value / ownSeconds, from, m_rule.maxIncreasePercent.value_or(0), unit);
        }
        measurement.name = value && !measurement.excess ? "the baseline's " + row.key : row.key;
        measurement.link = linkOf(row.rows.front());
    }
    return measurements;
}

} // namespace tickscope
