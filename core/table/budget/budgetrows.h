#pragma once

#include "table/budget/budget.h"
#include "table/keyedrows.h"
#include "table/table.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace tickscope {

/// How one row of a table stands against one of a rule's limits.
struct Standing {
    /// How far it is past its limit; above 0 fails. Unset if its figure was not recorded.
    std::optional<double> excess;
    bool isUnderMinimum = false;
};

/// A row that a verdict names.
struct NamedRow {
    /// As in "thread/ui-main (pid 156)".
    std::string name;

    /// States its figure, as in "has 1500", or "has 12, and had 10 (+20.0%)".
    std::string text;
    Link link;
    double excess = 0;
};

/// Counts the rows by how they stand, and keeps only the few that a verdict can name.
struct Measurements {
    static constexpr std::size_t mostNamed = 5;

    std::size_t count = 0;
    std::size_t failing = 0;
    std::size_t underMinimum = 0;
    std::size_t unknown = 0;

    /// Of those that have a figure, from the worst on.
    std::vector<NamedRow> worst;
    std::vector<NamedRow> firstUnknown;

    /// Calls `describe` only for a row that it keeps.
    void add(Standing standing, const std::function<NamedRow()>& describe);
};

/// The rows of a table that a rule is about.
class BudgetRows {
public:
    /// Throws UsageError for a column that the table lacks.
    BudgetRows(const Budget& budget, const BudgetRule& rule, Table table);

    /// Measures each row against the rule's max and min.
    void measureLimits(Measurements& measurements) const;

    /// Measures as 0 each row that the table lacks: it leaves out a row whose figures are all 0, but that may break
    /// min. `whole` is the table of the whole trace, and shows which rows there can be.
    void measureAbsent(const BudgetRows& whole, Measurements& measurements) const;

    /// Measures each row against max_increase_pct. A row that the baseline lacks, or has at 0, has risen without bound.
    /// Throws UsageError if rates are to be compared, and only one side's clock has a unit.
    Measurements measureIncreases(const std::optional<BudgetRows>& baseline) const;

    const std::string& caveat() const { return m_table.caveat; }

private:
    /// One entry of the rule's `where`.
    struct Filter {
        std::size_t column;
        std::string glob;
    };

    struct Figures;
    struct Rates;

    bool matches(const Cells& cells) const;
    std::string nameOf(std::size_t row) const;
    std::vector<Cells> everyCombination() const;
    Link linkOf(std::size_t row) const { return m_table.rows->link(row); }
    std::optional<double> valueIn(const Cells& cells) const;
    std::optional<double> mergedValueOf(const KeyedRows& rows, NameId key) const;
    std::size_t greatestRowOf(const KeyedRows& rows, NameId key) const;
    Standing standingOf(std::optional<double> value) const;
    Figures figuresByKey(KeyRule keyRule, NameTable& keys, bool takesEveryRow) const;
    Rates ratesAgainst(const std::optional<BudgetRows>& baseline) const;

    const BudgetRule& m_rule;
    Table m_table;
    std::size_t m_column;
    std::vector<Filter> m_filters;
};

} // namespace tickscope
