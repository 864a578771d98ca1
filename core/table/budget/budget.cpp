#include "table/budget/budget.h"

#include "table/budget/budgetrows.h"
#include "table/budget/losses.h"
#include "timeline/picking.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace tickscope {

namespace {

using Outcome = Verdict::Outcome;

/// "a has 3, b has 2 and 7 more".
std::string listOf(const std::vector<Measurement>& rows)
{
    constexpr std::size_t mostNamed = 5;
    std::vector<std::string> items;
    for (const Measurement& row : std::span(rows).first(std::min(rows.size(), mostNamed)))
        items.push_back(row.text.empty() ? row.name : row.name + ' ' + row.text);
    const std::string list = fmt::format("{}", fmt::join(items, "; "));
    return rows.size() > mostNamed ? fmt::format("{}; and {} more", list, rows.size() - mostNamed) : list;
}

/// The options that choose the range, as offsets where they must also fit a baseline on another clock.
std::string optionsFor(TimeRange range, const TraceScope& side, bool asOffsets)
{
    const bool isTicks = sharedUnit(side.traces) == TimeUnit::Ticks;
    const auto text = [&](Nanos time) {
        const Nanos number = asOffsets ? time - wholeRange(side.traces).begin : time;
        const std::string digits = isTicks ? std::to_string(number) : formatScaled(number, 9);
        return asOffsets ? fmt::format("+{}{}", digits, isTicks ? "" : "s") : digits;
    };
    return fmt::format("--from {} --to {}", text(range.begin), text(range.end));
}

/// What a rule's figure is made of, where some losses bear on that alone.
Loss::Of subjectOf(const BudgetRule& rule)
{
    const std::string& table = rule.table.text;
    const std::string& column = rule.column.text;
    if (column == "waiting_us" || column == "waiting_ticks")
        return Loss::Of::Waits;
    if (table == "thread-time" || table == "inversions")
        return Loss::Of::Waits;
    if (column == "interrupted_us" || column == "interrupted_ticks")
        return Loss::Of::Interrupts;
    if (table == "irqs" || table == "irq-latency")
        return Loss::Of::Interrupts;
    if (table == "scenarios" || table == "calltree" || table == "functions" || table == "occurrences")
        return Loss::Of::Calls;
    return Loss::Of::Anything;
}

class RuleCheck {
public:
    RuleCheck(const Budget& budget, const BudgetRule& rule, const TraceScope& side, const TraceScope* baseline,
              const Options& options)
        : m_budget(budget)
        , m_rule(rule)
        , m_analysis(*findAnalysis(rule.table.text))
        , m_side(side)
        , m_baseline(baseline)
        , m_options(options)
    {
    }

    Verdict verdict() const
    {
        if (m_rule.maxIncreasePercent && !m_baseline)
            throw UsageError(fmt::format("{}:{}: max_increase_pct needs a trace to compare with (--baseline)",
                                         m_budget.path, m_rule.table.line));
        const auto rows = rowsOf(m_side);
        if (!rows)
            return judge({});

        std::optional<Verdict> verdict;
        if (m_rule.max || m_rule.min)
            verdict = judge(measureLimits(*rows));
        if (m_rule.maxIncreasePercent && (!verdict || verdict->passes())) {
            const Verdict increase = judge(rows->measureIncreases(rowsOf(*m_baseline)));
            // Rows that are all absent have not risen, and have been held against min.
            if (!verdict || increase.rowCount > 0)
                verdict = increase;
        }

        Verdict result = verdict.value_or(Verdict{});
        castDoubt(result);
        if (!rows->caveat().empty() && !m_rule.column.text.ends_with("_cycles"))
            result.finding += " (the clock rate is assumed)";
        return result;
    }

private:
    /// Unset if the table is not one of this kind of trace.
    std::optional<BudgetRows> rowsOf(const TraceScope& side) const
    {
        if (tracesWithTable(side).empty())
            return std::nullopt;
        return BudgetRows(m_budget, m_rule, computeTable(m_analysis, side.traces, side.range, m_options, {}));
    }

    std::vector<PlacedTrace> tracesWithTable(const TraceScope& side) const
    {
        std::vector<PlacedTrace> traces;
        std::ranges::copy_if(side.traces, std::back_inserter(traces),
                             [this](const PlacedTrace& placed) { return m_analysis.appliesTo(*placed.trace); });
        return traces;
    }

    std::vector<Measurement> measureLimits(const BudgetRows& rows) const
    {
        std::vector<Measurement> measurements = rows.measureLimits();
        if (m_rule.min && !m_analysis.isList) {
            const auto whole = m_side.range ? rowsOf({m_side.traces}) : std::nullopt;
            std::ranges::move(rows.measureAbsent(whole ? *whole : rows), std::back_inserter(measurements));
        }
        return measurements;
    }

    Verdict judge(std::vector<Measurement> rows) const
    {
        Verdict verdict{.rule = m_rule.title(), .rowCount = rows.size()};
        if (rows.empty()) {
            verdict.outcome = m_rule.isOptional ? Outcome::Skipped : Outcome::NotProved;
            verdict.finding = m_rule.isOptional ? "no row matches, and the rule is optional"
                                                : "no row matches; were its events recorded?";
            return verdict;
        }

        // The worst first, and those with no figure last.
        std::ranges::stable_sort(rows, std::greater(), &Measurement::excess);
        const auto firstWithin = std::ranges::find_if(rows, [](const Measurement& row) { return !(row.excess > 0); });
        const auto firstUnknown = std::ranges::find_if(rows, [](const Measurement& row) { return !row.excess; });
        const std::vector<Measurement> failing(rows.begin(), firstWithin);
        const std::vector<Measurement> unknown(firstUnknown, rows.end());
        const std::string ofAll = fmt::format("of {} row{}", rows.size(), rows.size() == 1 ? "" : "s");

        if (!failing.empty()) {
            verdict.outcome = Outcome::Fails;
            verdict.finding = fmt::format("{} {} {}: {}", failing.size(), ofAll, sideOfLimit(failing), listOf(failing));
        } else if (!unknown.empty()) {
            verdict.finding = fmt::format("{} {} have no {}, as {}: {}", unknown.size(), ofAll, m_rule.column.text,
                                          whyUnknown(), listOf(unknown));
            return verdict;
        } else {
            verdict.outcome = Outcome::Holds;
            verdict.finding = "worst: " + listOf({rows.front()});
        }
        verdict.offender = offenderAt(rows.front().link);
        return verdict;
    }

    static std::string_view sideOfLimit(const std::vector<Measurement>& failing)
    {
        const auto under = std::ranges::count(failing, true, &Measurement::isUnderMinimum);
        if (under == 0)
            return "over";
        return under == std::ssize(failing) ? "under" : "over or under";
    }

    std::string_view whyUnknown() const
    {
        if (m_rule.column.text == "over_threshold")
            return "they have no threshold (give --softirq-threshold, or leave them out with where)";
        return "it was not recorded (record its events, or leave them out with where)";
    }

    Verdict::Offender offenderAt(const Link& link) const
    {
        const PlacedTrace& placed = m_side.traces[link.trace];
        return {link.row ? rowPath(placed.trace->rows[*link.row]) : "",
                link.range ? std::optional(link.range->shifted(placed.offset)) : std::nullopt};
    }

    /// The events that a trace lacks may be the very ones that break the rule.
    void castDoubt(Verdict& verdict) const
    {
        // A rule on the problems themselves says how much loss is allowed.
        if (m_analysis.name.ends_with("problems"))
            return;
        std::string doubt = doubtAbout(m_side);
        if (doubt.empty() && m_rule.maxIncreasePercent)
            doubt = doubtAbout(*m_baseline);
        if (doubt.empty())
            return;

        if (verdict.passes())
            verdict = {verdict.rule, Outcome::NotProved, doubt};
        else
            verdict.finding += "; also, " + doubt;
    }

    std::string doubtAbout(const TraceScope& side) const
    {
        const auto doubt =
            findDoubt(tracesWithTable(side), m_analysis.followsRange ? side.range : std::nullopt, subjectOf(m_rule));
        if (!doubt)
            return {};
        if (!doubt->wholePart || !m_analysis.followsRange)
            return doubt->cause;
        return fmt::format("{}; it is whole with {}", doubt->cause,
                           optionsFor(*doubt->wholePart, side, m_baseline != nullptr));
    }

    const Budget& m_budget;
    const BudgetRule& m_rule;
    const Analysis& m_analysis;
    const TraceScope& m_side;
    const TraceScope* m_baseline;
    const Options& m_options;
};

} // namespace

std::size_t findBudgetColumn(const Table& table, const BudgetRule::Word& name, bool isFigure,
                             const std::string& budgetPath)
{
    std::vector<std::string> valid;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        const TableColumn& known = table.columns[column];
        const bool isNumeric = known.unit != Unit::Text && known.unit != Unit::Id;
        if (isFigure ? !isNumeric : known.isMetric())
            continue;
        if (valid.emplace_back(table.heading(column)) == name.text)
            return column;
    }
    throw UsageError(fmt::format("{}:{}: the table '{}' has no {} column '{}'{}", budgetPath, name.line, table.name,
                                 isFigure ? "numeric" : "key", name.text, suggestNearest(name.text, valid)));
}

std::string BudgetRule::title() const
{
    std::vector<std::string> filters;
    for (const auto& [key, glob] : where)
        filters.push_back(key.text + '=' + glob);
    std::vector<std::string> limits;
    if (min)
        limits.push_back(">= " + plainNumber(*min));
    if (max)
        limits.push_back("<= " + plainNumber(*max));
    if (maxIncreasePercent)
        limits.push_back(fmt::format("rises by <= {}%", plainNumber(*maxIncreasePercent)));
    return fmt::format("{}{} {} {}", table.text, filters.empty() ? "" : fmt::format("[{}]", fmt::join(filters, ", ")),
                       column.text, fmt::join(limits, " and "));
}

std::vector<Verdict> checkBudget(const Budget& budget, const TraceScope& traces, const TraceScope* baseline,
                                 const Options& options)
{
    std::vector<Verdict> verdicts;
    verdicts.reserve(budget.rules.size());
    for (const BudgetRule& rule : budget.rules)
        verdicts.push_back(RuleCheck(budget, rule, traces, baseline, options).verdict());
    return verdicts;
}

} // namespace tickscope
