#include "analysis/budget.h"

#include "model/text.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

namespace tickscope {

namespace {

std::string plain(double value)
{
    std::string text = fmt::format("{:.3f}", value);
    text.erase(text.find_last_not_of('0') + 1);
    return text.ends_with('.') ? text.substr(0, text.size() - 1) : text;
}

struct Finding {
    /// How far it is past its limit; above 0 fails.
    double excess;
    std::string text;
    std::size_t row;
};

class RuleCheck {
public:
    RuleCheck(const Budget& budget, const BudgetRule& rule, Table table)
        : m_budget(budget)
        , m_rule(rule)
        , m_table(std::move(table))
        , m_column(findColumn(rule.column, true))
    {
        for (const auto& [column, glob] : rule.where)
            m_filters.emplace_back(findColumn(column, false), glob);
    }

    /// The worst row against max and min.
    std::optional<Finding> checkLimits() const
    {
        std::optional<Finding> worst;
        for (std::size_t row = 0; row < m_table.rowCount; ++row) {
            const Cells cells = m_table.row(row);
            const auto value = matches(cells) ? valueIn(cells) : std::nullopt;
            if (!value)
                continue;
            constexpr double never = std::numeric_limits<double>::lowest();
            const double excess =
                std::max(m_rule.max ? *value - *m_rule.max : never, m_rule.min ? *m_rule.min - *value : never);
            if (!worst || excess > worst->excess)
                worst = Finding{excess, plain(*value), row};
        }

        if (worst)
            worst->text = fmt::format("{}{} has {}", keyOf(m_table, worst->row), pidOf(worst->row), worst->text);
        return worst;
    }

    /// The worst row against the baseline. One that the baseline lacks, or has at 0, has risen without bound.
    std::optional<Finding> checkIncrease(const RuleCheck* baseline, double limit) const
    {
        std::unordered_map<std::string, std::optional<double>> earlier;
        for (const KeyedRow& row : baseline ? baseline->rowsAsBaseline() : std::vector<KeyedRow>())
            earlier[row.key] = baseline->valueOf(row);
        std::optional<Finding> worst;
        for (const KeyedRow& row : mergedRows()) {
            const auto value = valueOf(row);
            if (!value)
                continue;
            const auto from = earlier[row.key];
            const double unbounded = *value > 0 ? std::numeric_limits<double>::infinity() : 0;
            const double percent = from && *from != 0 ? 100 * (*value - *from) / std::abs(*from) : unbounded;
            const std::string change = !from      ? "and is new"
                                     : *from == 0 ? "and had 0"
                                                  : fmt::format("and had {} ({:+.1f}%)", plain(*from), percent);
            constexpr double roundingError = 1e-9;
            if (const double excess = percent - limit - roundingError; !worst || excess > worst->excess)
                worst = Finding{excess, fmt::format("{} has {}, {}", row.key, plain(*value), change), row.rows.front()};
        }

        return worst;
    }

    std::optional<TimeRange> placeOf(std::size_t row, const Side& side) const
    {
        const Link link = m_table.link ? m_table.link(row) : Link{};
        return link.range ? std::optional(link.range->shifted(side.traces[link.trace].offset)) : std::nullopt;
    }

private:
    /// The key leaves it out, but threads often share a name.
    std::string pidOf(std::size_t row) const
    {
        const auto column = m_table.findColumn("pid");
        const Cell pid = column ? m_table.row(row)[*column] : Cell();
        const auto* number = std::get_if<std::int64_t>(&pid);
        return number && *number != 0 ? fmt::format(" (pid {})", *number) : "";
    }

    /// A scenario's number is not the same in another run, so it must not narrow the search for its shape.
    std::vector<KeyedRow> rowsAsBaseline() const { return m_table.identity ? mergeByKey(m_table) : mergedRows(); }

    std::vector<KeyedRow> mergedRows() const
    {
        return mergeByKey(m_table, [this](const Cells& cells) { return matches(cells); });
    }

    /// As it is printed, so that a limit copied from a report holds.
    std::optional<double> valueIn(const Cells& cells) const
    {
        const Cell& cell = cells[m_column];
        return m_table.number(cell, m_column) ? parseReal(m_table.exactText(cell, m_column)) : std::nullopt;
    }

    /// Where the rows' figures cannot be merged, the greatest stands for them.
    std::optional<double> valueOf(const KeyedRow& merged) const
    {
        if (const auto value = valueIn(merged.cells))
            return value;
        std::optional<double> greatest;
        for (const std::size_t row : merged.rows)
            greatest = std::max(greatest, valueIn(m_table.row(row)));
        return greatest;
    }

    std::size_t findColumn(const BudgetRule::Word& name, bool isMetric) const
    {
        std::vector<std::string> valid;
        for (std::size_t column = 0; column < m_table.columns.size(); ++column) {
            const TableColumn& known = m_table.columns[column];
            if (isMetric ? known.unit == Unit::Text || known.unit == Unit::Id : known.isMetric())
                continue;
            if (valid.emplace_back(m_table.heading(column)) == name.text)
                return column;
        }

        throw UsageError(fmt::format("{}:{}: the table '{}' has no {} column '{}'{}", m_budget.path, name.line,
                                     m_table.name, isMetric ? "numeric" : "key", name.text,
                                     suggestNearest(name.text, valid)));
    }

    bool matches(const Cells& cells) const
    {
        return std::ranges::all_of(m_filters, [&](const auto& filter) {
            const std::string text = m_table.exactText(cells[filter.first], filter.first);
            return text == filter.second || fnmatch(filter.second.c_str(), text.c_str(), FNM_NOESCAPE) == 0;
        });
    }

    const Budget& m_budget;
    const BudgetRule& m_rule;
    Table m_table;
    std::size_t m_column;
    std::vector<std::pair<std::size_t, std::string>> m_filters;
};

/// Unset if the table is not one of this kind of trace.
std::optional<RuleCheck> prepare(const Budget& budget, const BudgetRule& rule, const Side& side, const Options& options)
{
    const Analysis& analysis = *findAnalysis(rule.table.text);
    if (std::ranges::none_of(side.traces, [&](const PlacedTrace& placed) { return analysis.appliesTo(*placed.trace); }))
        return std::nullopt;
    return RuleCheck(budget, rule, computeTable(analysis, side.traces, side.range, options, {}));
}

Verdict checkRule(const Budget& budget, const BudgetRule& rule, const Side& side, const Side* baseline,
                  const Options& options)
{
    if (rule.maxIncreasePercent && !baseline)
        throw UsageError(fmt::format("{}:{}: max_increase_pct needs a trace to compare with (--baseline)", budget.path,
                                     rule.table.line));
    const auto check = prepare(budget, rule, side, options);
    std::optional<Finding> worst = check && (rule.max || rule.min) ? check->checkLimits() : std::nullopt;
    if (check && rule.maxIncreasePercent && (!worst || worst->excess <= 0)) {
        const auto earlier = prepare(budget, rule, *baseline, options);
        worst = check->checkIncrease(earlier ? &*earlier : nullptr, *rule.maxIncreasePercent);
    }

    if (!check || !worst)
        return {rule.title(), rule.isOptional,
                rule.isOptional ? "no row matches, and the rule is optional"
                                : "no row matches, or none has that figure; were its events recorded?"};
    return {rule.title(), worst->excess <= 0, "worst: " + worst->text, check->placeOf(worst->row, side)};
}

} // namespace

std::string BudgetRule::title() const
{
    std::vector<std::string> filters;
    for (const auto& [key, glob] : where)
        filters.push_back(key.text + '=' + glob);
    std::vector<std::string> limits;
    if (min)
        limits.push_back(">= " + plain(*min));
    if (max)
        limits.push_back("<= " + plain(*max));
    if (maxIncreasePercent)
        limits.push_back(fmt::format("rises by <= {}%", plain(*maxIncreasePercent)));
    return fmt::format("{}{} {} {}", table.text, filters.empty() ? "" : fmt::format("[{}]", fmt::join(filters, ", ")),
                       column.text, fmt::join(limits, " and "));
}

std::vector<Verdict> checkBudget(const Budget& budget, const Side& traces, const Side* baseline, const Options& options)
{
    std::vector<Verdict> verdicts;
    verdicts.reserve(budget.rules.size());
    for (const BudgetRule& rule : budget.rules)
        verdicts.push_back(checkRule(budget, rule, traces, baseline, options));
    return verdicts;
}

} // namespace tickscope
