#include "table/budget/budget.h"

#include "base/errors.h"
#include "base/suggest.h"
#include "base/text.h"
#include "table/budget/budgetrows.h"
#include "table/findings.h"
#include "table/losses.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <span>

namespace tickscope {

namespace {

using Outcome = Verdict::Outcome;

/// Names the first few of `count` rows, as in "a has 3; b has 2; and 7 more".
std::string listOf(const std::vector<NamedRow>& rows, std::size_t count)
{
    const std::size_t namedCount = std::min(rows.size(), count);

    std::vector<std::string> items;
    for (const NamedRow& row : std::span(rows).first(namedCount)) {
        // A list may have no key column to name its rows by.
        const std::string name = row.name.empty() ? "a row" : row.name;
        items.push_back(row.text.empty() ? name : name + ' ' + row.text);
    }
    if (count > namedCount)
        items.push_back(fmt::format("and {} more", count - namedCount));
    return fmt::format("{}", fmt::join(items, "; "));
}

/// Writes a time as --from and --to take it.
std::string timeArgument(Nanos time, TimeUnit unit)
{
    constexpr int nanosecondDecimals = 9;
    return unit == TimeUnit::Ticks ? std::to_string(time) : formatScaled(time, nanosecondDecimals);
}

/// Writes a time since the start of the trace as --from and --to take it.
std::string offsetArgument(Nanos offset, TimeUnit unit)
{
    const std::string_view suffix = unit == TimeUnit::Ticks ? "" : "s";
    return fmt::format("+{}{}", timeArgument(offset, unit), suffix);
}

bool canBeUsedAs(const TableColumn& column, ColumnUse use)
{
    if (use == ColumnUse::Key)
        return !column.isMetric();
    return column.unit != Unit::Text && column.unit != Unit::Id;
}

/// The declaration of the column that the rule is about. Reading the budget has made sure that there is one.
const TableColumn& columnOf(const BudgetRule& rule)
{
    const auto isNamed = [&](const TableColumn& column) {
        return column.name == rule.column.text || column.heading(TimeUnit::Ticks) == rule.column.text;
    };
    return *std::ranges::find_if(rule.analysis->columns, isNamed);
}

/// Rules are often about one table, which is then computed once.
class ComputedTables {
public:
    Table of(const Analysis& analysis, const TraceScope& scope, const Options& options)
    {
        const auto isSame = [&](const Entry& entry) {
            return entry.analysis == &analysis && entry.scope == scope && entry.options.values() == options.values();
        };
        if (const auto known = std::ranges::find_if(m_entries, isSame); known != m_entries.end())
            return known->table;

        m_entries.push_back({&analysis, scope, options, computeTable(analysis, scope, options, {})});
        return m_entries.back().table;
    }

    /// Drops the tables that none of those rules is about.
    void keepFor(std::span<const BudgetRule> rules)
    {
        std::erase_if(m_entries, [&](const Entry& entry) {
            return std::ranges::count(rules, entry.analysis, &BudgetRule::analysis) == 0;
        });
    }

private:
    struct Entry {
        const Analysis* analysis;
        TraceScope scope;
        Options options;
        Table table;
    };

    std::vector<Entry> m_entries;
};

/// What all the rules of a budget are checked on.
struct CheckInputs {
    const TraceScope& scope;

    /// Null if there is nothing to compare with.
    const TraceScope* baseline;
    const Options& options;
    ComputedTables& tables;
};

/// A rule could otherwise pass on a finding that was left out for brevity.
Options optionsFor(const BudgetRule& rule, const Options& ofCommandLine)
{
    Options options = rule.optionsGiven(ofCommandLine);
    options.set(allFindingsOption, "true");
    return options;
}

class RuleCheck {
public:
    RuleCheck(const Budget& budget, const BudgetRule& rule, const CheckInputs& inputs)
        : m_budget(budget)
        , m_rule(rule)
        , m_analysis(*rule.analysis)
        , m_column(columnOf(rule))
        , m_scope(inputs.scope)
        , m_baseline(inputs.baseline)
        , m_options(optionsFor(rule, inputs.options))
        , m_tables(inputs.tables)
    {
    }

    Verdict verdict() const
    {
        if (m_rule.maxIncreasePercent && !m_baseline)
            throw UsageError(fmt::format("{}:{}: max_increase_pct needs a trace to compare with (--baseline)",
                                         m_budget.path, m_rule.table.line));

        if (tracesWithTable(m_scope).empty())
            return verdictOnNoRows();

        // An event that the rule names, and that the trace lacks, may be among those that were lost.
        const auto rows = rowsOf(m_scope);
        Verdict result = rows ? judgeEveryLimit(*rows) : verdictOnNoRows();
        addDoubt(result);

        const bool restsOnClockRate = rows && !rows->caveat().empty() && !m_column.countsCycles;
        if (restsOnClockRate)
            result.finding += " (the clock rate is assumed)";
        return result;
    }

private:
    /// Unset if none of the traces is of a kind that has the rule's table, or may lack the events that it names.
    std::optional<BudgetRows> rowsOf(const TraceScope& scope) const
    {
        if (tracesWithTable(scope).empty())
            return std::nullopt;
        auto table = tableOf(scope);
        return table ? std::optional(BudgetRows(m_budget, m_rule, std::move(*table))) : std::nullopt;
    }

    std::optional<Table> tableOf(const TraceScope& scope) const
    {
        try {
            return m_tables.of(m_analysis, scope, m_options);
        } catch (const UsageError& error) {
            // An earlier run may be from before the event was added.
            const bool mayLackName = m_rule.isOptional || &scope == m_baseline;
            if (mayLackName && dynamic_cast<const MissingName*>(&error))
                return std::nullopt;
            throw UsageError(fmt::format("{}:{}: {}", m_budget.path, m_rule.table.line, error.what()));
        }
    }

    std::vector<PlacedTrace> tracesWithTable(const TraceScope& scope) const
    {
        std::vector<PlacedTrace> traces;
        std::ranges::copy_if(scope.traces, std::back_inserter(traces),
                             [this](const PlacedTrace& placed) { return m_analysis.appliesTo(*placed.trace); });
        return traces;
    }

    /// Checks max and min first, and max_increase_pct only if those pass.
    Verdict judgeEveryLimit(const BudgetRows& rows) const
    {
        std::optional<Verdict> limits;
        if (m_rule.max || m_rule.min)
            limits = judge(measureLimits(rows));
        if (!m_rule.maxIncreasePercent)
            return limits.value_or(Verdict{});
        if (limits && !limits->passes())
            return *limits;

        Verdict increase = judge(rows.measureIncreases(rowsOf(*m_baseline)));
        // Rows that are all absent have not risen, and have been held against min.
        if (limits && increase.rowCount == 0)
            return *limits;
        return increase;
    }

    Measurements measureLimits(const BudgetRows& rows) const
    {
        Measurements measurements;
        rows.measureLimits(measurements);
        if (!m_rule.min || m_analysis.isList)
            return measurements;

        // A row that the range lacks counts as 0, which may be under min. The whole trace shows which rows there are.
        const auto wholeTrace = m_scope.range ? rowsOf({m_scope.traces}) : std::nullopt;
        rows.measureAbsent(wholeTrace ? *wholeTrace : rows, measurements);
        return measurements;
    }

    Verdict verdictOnNoRows() const
    {
        if (m_rule.isOptional)
            return {m_rule.title(), Outcome::Skipped, "no row matches, and the rule is optional"};
        return {m_rule.title(), Outcome::NotProved, "no row matches; were its events recorded?"};
    }

    Verdict judge(const Measurements& rows) const
    {
        if (rows.count == 0)
            return verdictOnNoRows();

        const std::string ofAll = fmt::format("of {} row{}", rows.count, rows.count == 1 ? "" : "s");
        Verdict verdict{.rule = m_rule.title(), .rowCount = rows.count};
        if (rows.failing > 0) {
            verdict.outcome = Outcome::Fails;
            verdict.finding =
                fmt::format("{} {} {}: {}", rows.failing, ofAll, sideOfLimit(rows), listOf(rows.worst, rows.failing));
            verdict.offender = offenderAt(rows.worst.front().link);
        } else if (rows.unknown > 0) {
            verdict.outcome = Outcome::NotProved;
            verdict.finding = fmt::format("{} {} have no {}, as {}: {}", rows.unknown, ofAll, m_rule.column.text,
                                          whyUnknown(), listOf(rows.firstUnknown, rows.unknown));
        } else {
            verdict.outcome = Outcome::Holds;
            verdict.finding = "worst: " + listOf(rows.worst, 1);
            verdict.offender = offenderAt(rows.worst.front().link);
        }
        return verdict;
    }

    static std::string_view sideOfLimit(const Measurements& rows)
    {
        if (rows.underMinimum == 0)
            return "over";
        return rows.underMinimum == rows.failing ? "under" : "over or under";
    }

    std::string_view whyUnknown() const
    {
        if (!m_column.whyEmpty.empty())
            return m_column.whyEmpty;
        return "it was not recorded (record its events, or leave them out with where)";
    }

    Verdict::Offender offenderAt(const Link& link) const
    {
        const PlacedTrace& placed = m_scope.traces[link.trace];
        Verdict::Offender offender;
        if (link.row)
            offender.row = placed.trace->rows[*link.row].path();
        if (link.range)
            offender.range = link.range->shifted(placed.offset);
        return offender;
    }

    /// The events that a trace lacks may be the very ones that break the rule.
    void addDoubt(Verdict& verdict) const
    {
        // A rule on the problems themselves says how much loss is allowed.
        if (!m_analysis.doubtedBy)
            return;

        std::string doubt = doubtAbout(m_scope);
        if (doubt.empty() && m_rule.maxIncreasePercent)
            doubt = doubtAbout(*m_baseline);
        if (doubt.empty())
            return;

        if (verdict.passes())
            verdict = {verdict.rule, Outcome::NotProved, doubt};
        else
            verdict.finding += "; also, " + doubt;
    }

    /// Says which events are missing, and how to leave that time out. It is empty if none are.
    std::string doubtAbout(const TraceScope& scope) const
    {
        const auto range = m_analysis.followsRange ? scope.range : std::nullopt;
        const Loss::Of relevantLosses = m_column.doubtedBy.value_or(*m_analysis.doubtedBy);
        const auto doubt = findDoubt(tracesWithTable(scope), range, relevantLosses);
        if (!doubt)
            return {};
        if (!doubt->wholePart || !m_analysis.followsRange)
            return doubt->cause;
        return fmt::format("{}; it is whole with {}", doubt->cause, optionsToChoose(*doubt->wholePart, scope));
    }

    std::string optionsToChoose(TimeRange range, const TraceScope& scope) const
    {
        const TimeUnit unit = sharedUnit(scope.traces);
        if (!m_baseline)
            return fmt::format("--from {} --to {}", timeArgument(range.begin, unit), timeArgument(range.end, unit));

        // The options must also fit the baseline, which is on another clock, so they are offsets from the start.
        const Nanos start = wholeRange(scope.traces).begin;
        const std::string from = offsetArgument(range.begin - start, unit);
        const std::string to = offsetArgument(range.end - start, unit);
        return fmt::format("--from {} --to {}", from, to);
    }

    const Budget& m_budget;
    const BudgetRule& m_rule;
    const Analysis& m_analysis;
    const TableColumn& m_column;
    const TraceScope& m_scope;
    const TraceScope* m_baseline;
    Options m_options;
    ComputedTables& m_tables;
};

} // namespace

std::size_t findBudgetColumn(const Table& table, const BudgetRule::Word& name, ColumnUse use,
                             const std::string& budgetPath)
{
    std::vector<std::string> valid;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        if (!canBeUsedAs(table.columns[column], use))
            continue;
        std::string heading = table.heading(column);
        if (heading == name.text)
            return column;
        valid.push_back(std::move(heading));
    }

    const std::string_view kind = use == ColumnUse::Figure ? "numeric" : "key";
    const std::string suggestion = suggestNearest(name.text, valid);
    throw UsageError(fmt::format("{}:{}: the table '{}' has no {} column '{}'{}", budgetPath, name.line, table.name,
                                 kind, name.text, suggestion));
}

Options BudgetRule::optionsGiven(Options ofCommandLine) const
{
    if (!options)
        return ofCommandLine;
    for (const OptionSpec* option : analysis->options)
        ofCommandLine.set(*option, options->values().contains(option->name) ? options->text(*option) : "");
    return ofCommandLine;
}

bool Budget::readsFields() const
{
    return std::ranges::any_of(rules, [](const BudgetRule& rule) { return rule.analysis->readsFields; });
}

std::string BudgetRule::title() const
{
    std::vector<std::string> filters;
    for (const auto& [key, glob] : where)
        filters.push_back(key.text + '=' + glob);
    std::vector<std::string> given;
    for (const OptionSpec* option : analysis->options) {
        if (options && options->values().contains(option->name))
            given.push_back(fmt::format("{}={}", option->name, oneLineOf(std::string(options->text(*option)))));
    }

    std::string subject = table.text;
    if (!given.empty())
        subject += fmt::format("({})", fmt::join(given, ", "));
    if (!filters.empty())
        subject += fmt::format("[{}]", fmt::join(filters, ", "));

    std::vector<std::string> limits;
    if (min)
        limits.push_back(fmt::format(">= {}", *min));
    if (max)
        limits.push_back(fmt::format("<= {}", *max));
    if (maxIncreasePercent)
        limits.push_back(fmt::format("rises by <= {}%", *maxIncreasePercent));

    return fmt::format("{} {} {}", subject, column.text, fmt::join(limits, " and "));
}

std::vector<Verdict> checkBudget(const Budget& budget, const TraceScope& traces, const TraceScope* baseline,
                                 const Options& options)
{
    ComputedTables tables;
    const CheckInputs inputs{traces, baseline, options, tables};
    std::vector<Verdict> verdicts;
    verdicts.reserve(budget.rules.size());
    for (const BudgetRule& rule : budget.rules) {
        verdicts.push_back(RuleCheck(budget, rule, inputs).verdict());
        verdicts.back().options = rule.optionsGiven(options);
        tables.keepFor(std::span(budget.rules).subspan(verdicts.size()));
    }
    return verdicts;
}

} // namespace tickscope
