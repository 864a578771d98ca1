#pragma once

#include "table/analysis.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tickscope {

struct BudgetRule {
    /// A name from the file, with its line for messages.
    struct Word {
        std::string text;
        std::size_t line = 0;
    };

    Word table;

    /// The analysis that `table` names.
    const Analysis* analysis = nullptr;

    Word column;

    /// The rule is about the rows in which each of these columns matches its glob.
    std::vector<std::pair<Word, std::string>> where;

    /// The table's options for this rule alone, such as the events of a pair. Unset if it has none of its own.
    std::optional<Options> options;

    std::optional<double> max;
    std::optional<double> min;
    std::optional<double> maxIncreasePercent;
    bool isOptional = false;

    /// Those of the command line, of which a rule with its own takes none that are its table's.
    Options optionsGiven(Options ofCommandLine) const;

    /// States the rule in one line, such as "irqs[name=irq28:*] max_us <= 1000".
    std::string title() const;
};

struct Budget {
    std::string path;
    std::vector<BudgetRule> rules;

    /// Whether any rule's table does.
    bool readsFields() const;
};

/// `path` is only for messages. Throws UsageError, with the line and the nearest valid name.
Budget parseBudget(std::string_view text, const std::string& path, Analyses known);

/// One rule on that table, as a budget file has it.
std::string ruleText(const Analysis& table, const Options& options, std::string_view column, double max);

/// A whole file with those rules.
std::string budgetText(std::string_view rules);

/// A rule sets limits on a numeric column, its figure, and chooses its rows by key columns in `where`.
enum class ColumnUse : std::uint8_t { Figure, Key };

/// Throws UsageError if the table has no column of that name that can be used in that way.
std::size_t findBudgetColumn(const Table& table, const BudgetRule::Word& name, ColumnUse use,
                             const std::string& budgetPath);

struct Verdict {
    /// Skipped is for an optional rule that matches no row.
    enum class Outcome : std::uint8_t { Holds, Skipped, Fails, NotProved };

    /// Where on the timeline the worst row is.
    struct Offender {
        /// The Row::path() of its row on the timeline. It is empty if it has none.
        std::string row;

        /// Its time on the shared axis. It is unset if the whole row is meant.
        std::optional<TimeRange> range;
    };

    std::string rule;
    Outcome outcome = Outcome::NotProved;

    /// Describes the worst rows, or says why there are none.
    std::string finding;
    Offender offender;

    /// What the table was computed with.
    Options options;

    /// How many rows the rule was checked on.
    std::size_t rowCount = 0;

    bool passes() const { return outcome == Outcome::Holds || outcome == Outcome::Skipped; }
};

/// Throws UsageError for a column that the table lacks, or a rule that needs a baseline and has none.
std::vector<Verdict> checkBudget(const Budget& budget, const TraceScope& traces, const TraceScope* baseline,
                                 const Options& options);

} // namespace tickscope
