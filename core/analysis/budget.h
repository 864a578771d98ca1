#pragma once

#include "analysis/compare.h"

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

/// Throws UsageError, with the line and the nearest valid name.
Budget readBudget(const std::string& path);
/// "; did you mean 'x'?"
std::string suggestNearest(std::string_view name, const std::vector<std::string>& valid);

struct Verdict {
    std::string rule;
    bool holds = false;
    /// About the worst row, or why there is none.
    std::string finding;
    /// Where the worst row is, on the shared axis.
    std::optional<TimeRange> place;
};

/// Throws UsageError for a column that the table lacks, or a rule that needs a baseline and has none.
std::vector<Verdict> checkBudget(const Budget& budget, const Side& traces, const Side* baseline,
                                 const Options& options);

} // namespace tickscope
