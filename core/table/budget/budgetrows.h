#pragma once

#include "table/budget/budget.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace tickscope {

/// One row of a table, held against one of a rule's limits.
struct Measurement {
    /// "thread/ui-main (pid 156)".
    std::string name;
    /// "has 1500", or "has 12, and had 10 (+20.0%)".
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

    /// Against max and min.
    std::vector<Measurement> measureLimits() const;
    /// A table leaves out a row whose figures are all 0, so these must be held against min apart. `whole` is of the
    /// whole trace, and shows which rows there can be.
    std::vector<Measurement> measureAbsent(const BudgetRows& whole) const;
    /// Against max_increase_pct. A row that the baseline lacks, or has at 0, has risen without bound.
    std::vector<Measurement> measureIncreases(std::optional<BudgetRows> baseline) const;

    const std::string& caveat() const { return m_table.caveat; }

private:
    bool matches(const Cells& cells) const;
    std::string nameOf(std::size_t row) const;
    std::vector<Cells> everyCombination() const;
    Link linkOf(std::size_t row) const { return m_table.link ? m_table.link(row) : Link{}; }
    std::optional<double> valueIn(const Cells& cells) const;
    std::optional<double> valueOf(const KeyedRow& merged) const;
    Measurement measure(std::string name, std::optional<double> value, const Link& link) const;

    const BudgetRule& m_rule;
    Table m_table;
    std::size_t m_column;
    std::vector<std::pair<std::size_t, std::string>> m_filters;
};

/// 1500.000 as "1500".
std::string plainNumber(double value);

} // namespace tickscope
