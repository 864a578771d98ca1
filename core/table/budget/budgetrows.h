#pragma once

#include "table/budget/budget.h"
#include "table/keyedrows.h"
#include "table/table.h"

#include <optional>
#include <string>
#include <vector>

namespace tickscope {

/// One row of a table, held against one of a rule's limits.
struct Measurement {
    /// Names the row, as in "thread/ui-main (pid 156)".
    std::string name;

    /// States its figure, as in "has 1500", or "has 12, and had 10 (+20.0%)".
    std::string text;

    /// How far it is past its limit; above 0 fails. Unset if its figure was not recorded.
    std::optional<double> excess;
    bool isUnderMinimum = false;
    Link link;
};

/// The rows of a table that a rule is about.
class BudgetRows {
public:
    /// Throws UsageError for a column that the table lacks.
    BudgetRows(const Budget& budget, const BudgetRule& rule, Table table);

    /// Measures each row against the rule's max and min.
    std::vector<Measurement> measureLimits() const;

    /// Measures as 0 each row that the table lacks: it leaves out a row whose figures are all 0, but that may break
    /// min. `whole` is the table of the whole trace, and shows which rows there can be.
    std::vector<Measurement> measureAbsent(const BudgetRows& whole) const;

    /// Measures each row against max_increase_pct. A row that the baseline lacks, or has at 0, has risen without bound.
    std::vector<Measurement> measureIncreases(const std::optional<BudgetRows>& baseline) const;

    const std::string& caveat() const { return m_table.caveat; }

private:
    /// One entry of the rule's `where`.
    struct Filter {
        std::size_t column;
        std::string glob;
    };

    struct BaselineFigures;

    bool matches(const Cells& cells) const;
    std::string nameOf(std::size_t row) const;
    std::vector<Cells> everyCombination() const;
    Link linkOf(std::size_t row) const { return m_table.rows->link(row); }
    std::optional<double> valueIn(const Cells& cells) const;
    std::optional<double> valueOf(const KeyedRow& merged) const;
    Measurement measure(std::string name, std::optional<double> value, const Link& link) const;
    BaselineFigures figuresOf(const BudgetRows& baseline, KeyRule keyRule) const;
    Measurement measureIncrease(const KeyedRow& row, const BaselineFigures& baseline) const;

    const BudgetRule& m_rule;
    Table m_table;
    std::size_t m_column;
    std::vector<Filter> m_filters;
};

/// Writes at most three decimals and no trailing zeros, so 1500.000 is "1500".
std::string plainNumber(double value);

} // namespace tickscope
