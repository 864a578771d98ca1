#pragma once

#include "table/compare.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

struct BudgetRule {
    /// A name from the file, with its line for messages.
    struct Word {
        std::string text;
        std::size_t line = 0;
    };

    Word table;
    /// The table of that name.
    const Analysis* analysis = nullptr;
    Word column;
    /// Columns, each with a glob.
    std::vector<std::pair<Word, std::string>> where;
    std::optional<double> max;
    std::optional<double> min;
    std::optional<double> maxIncreasePercent;
    bool isOptional = false;

    /// "irqs[name=irq28:*] max_us <= 1000".
    std::string title() const;
};

struct Budget {
    std::string path;
    std::vector<BudgetRule> rules;
};

/// `path` is only for messages. Throws UsageError, with the line and the nearest valid name.
Budget parseBudget(std::string_view text, const std::string& path, Analyses known);
/// "; did you mean 'x'?"
std::string suggestNearest(std::string_view name, const std::vector<std::string>& valid);

/// The column of that name, as a rule's figure or else as a key for `where`. Throws UsageError if the table has none.
std::size_t findBudgetColumn(const Table& table, const BudgetRule::Word& name, bool isFigure,
                             const std::string& budgetPath);

struct Verdict {
    /// Skipped is for an optional rule that matches no row.
    enum class Outcome : std::uint8_t { Holds, Skipped, Fails, NotProved };

    /// Where on the timeline the worst row is.
    struct Offender {
        /// As Row::path() gives it; empty if it has no row.
        std::string row;
        /// On the shared axis; unset if the whole row is meant.
        std::optional<TimeRange> range;
    };

    std::string rule;
    Outcome outcome = Outcome::NotProved;
    /// About the worst rows, or why there is none.
    std::string finding;
    Offender offender;
    /// How many rows it was held against.
    std::size_t rowCount = 0;

    bool passes() const { return outcome == Outcome::Holds || outcome == Outcome::Skipped; }
};

/// Throws UsageError for a column that the table lacks, or a rule that needs a baseline and has none.
std::vector<Verdict> checkBudget(const Budget& budget, const TraceScope& traces, const TraceScope* baseline,
                                 const Options& options);

} // namespace tickscope
