#include "analysis/events/questions.h"

#include "analysis/events/filter.h"
#include "analysis/spans/latency.h"
#include "base/text.h"
#include "table/budget/budget.h"

#include <fmt/format.h>

#include <cmath>

namespace tickscope {

const OptionSpec eventOption{.name = "event",
                             .type = OptionType::Lines,
                             .label = "Events",
                             .help = "Only the events with this name, which may be a glob; repeatable",
                             .valueName = "GLOB"};

const OptionSpec whereOption{
    .name = "where",
    .label = "Filter",
    .help = "Only the events whose fields pass this, as in the kernel: prio < 100 && comm ~ \"irq*\"",
    .check = [](std::string_view text) { [[maybe_unused]] const Filter filter(text); },
    .valueName = "FILTER"};

const OptionSpec fieldsOption{.name = "fields",
                              .label = "Fields",
                              .help = "The fields that the table `events` has in the place of the text: A,B",
                              .valueName = "A,B"};

const OptionSpec fieldOption{
    .name = "field", .label = "Field", .help = "The field that the table `field` sums up", .valueName = "FIELD"};

const OptionSpec byOption{.name = "by",
                          .label = "Split by",
                          .help = "Give `field` and `pair-latency` a row for each value of this field",
                          .valueName = "FIELD"};

const OptionSpec beginOption{
    .name = "begin", .label = "Begin", .help = "The event that begins a pair", .valueName = "EVENT"};
const OptionSpec endOption{.name = "end", .label = "End", .help = "The event that ends a pair", .valueName = "EVENT"};

const OptionSpec keyOption{
    .name = "key",
    .label = "Key",
    .help = "The fields that a begin and its end share: A,B, or A=B where the end calls it B. By default, the thread",
    .valueName = "FIELDS"};

std::vector<std::string_view> namesIn(std::string_view list)
{
    std::vector<std::string_view> names;
    for (const std::string_view name : split(list, ',')) {
        if (!trimmed(name).empty())
            names.push_back(trimmed(name));
    }
    return names;
}

std::string Question::title() const
{
    std::string title;
    if (!isPlot())
        title = fmt::format("{} → {}", options.text(beginOption), options.text(endOption));
    else if (options.list(eventOption).empty())
        title = options.text(fieldOption);
    else
        title = fmt::format("{} of {}", options.text(fieldOption), fmt::join(options.list(eventOption), ", "));

    if (!options.text(byOption).empty())
        title += fmt::format(" by {}", options.text(byOption));
    if (!options.text(whereOption).empty())
        title += fmt::format(" where {}", options.text(whereOption));
    return title;
}

std::string suggestRule(const Question& question, const Table& table)
{
    const auto greatestIn = [&](std::size_t column) {
        std::optional<double> greatest;
        for (std::size_t row = 0; row < table.rowCount(); ++row)
            greatest = std::max(greatest, table.number(table.row(row)[column], column));
        return greatest;
    };

    const std::size_t column = question.isPlot() ? table.findHeading("max").value() : table.indexOf(latency::longest);
    const auto greatest = greatestIn(column);
    if (!greatest)
        return {};

    const double limit = std::ceil(*greatest + std::abs(*greatest) / 4);
    std::string rules = ruleText(*question.table, question.options, table.heading(column), limit);

    // A request that hangs has no duration, so the limit on the longest cannot catch it.
    if (const auto unmatched = table.findHeading("unmatched"))
        rules += '\n' + ruleText(*question.table, question.options, "unmatched", greatestIn(*unmatched).value_or(0));
    return rules;
}

std::vector<Question> takeQuestions(Options& options)
{
    std::vector<Question> questions;
    const auto take = [&](const Analysis& table) {
        Question& question = questions.emplace_back(Question{&table});
        for (const OptionSpec* option : table.options)
            question.options.set(*option, options.text(*option));
    };

    if (!options.text(fieldOption).empty())
        take(fieldAnalysis);
    if (!options.text(beginOption).empty() || !options.text(endOption).empty())
        take(pairLatencyAnalysis);
    for (const OptionSpec* option : {&fieldOption, &byOption, &beginOption, &endOption, &keyOption})
        options.set(*option, {});
    return questions;
}

} // namespace tickscope
