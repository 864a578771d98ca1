#pragma once

#include "base/options.h"
#include "table/analysis.h"

#include <string>
#include <string_view>
#include <vector>

/// The options with which a user asks about any event.
namespace tickscope {

extern const OptionSpec eventOption;
extern const OptionSpec whereOption;
extern const OptionSpec fieldsOption;
extern const OptionSpec fieldOption;
extern const OptionSpec byOption;
extern const OptionSpec beginOption;
extern const OptionSpec endOption;
extern const OptionSpec keyOption;

extern const Analysis eventsAnalysis;
extern const Analysis fieldAnalysis;
extern const Analysis pairLatencyAnalysis;

/// The key of the one row that a table has without --by, and that of the events which lack the field.
constexpr std::string_view keyOfAll = "all";
constexpr std::string_view keyOfNone = "(none)";

/// "A,B", with any blanks around each dropped.
std::vector<std::string_view> namesIn(std::string_view list);

/// A plot or a pair that the user keeps beside the timeline.
struct Question {
    /// fieldAnalysis or pairLatencyAnalysis.
    const Analysis* table = nullptr;

    /// Only that table's.
    Options options;

    bool isPlot() const { return table == &fieldAnalysis; }

    /// "dma_submit.len by chan", "dma_submit → dma_done".
    std::string title() const;

    bool operator==(const Question&) const = default;
};

/// A budget's rule that holds the greatest value in the question's table, with a quarter to spare. Empty if it has
/// none.
std::string suggestRule(const Question& question, const Table& table);

/// Takes the plot and the pair that a command line asks for out of its options. The choice of events stays.
std::vector<Question> takeQuestions(Options& options);

} // namespace tickscope
