#include "firmware/tsc/report.h"

#include "base/text.h"
#include "firmware/tsc/blocks.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <optional>
#include <string_view>
#include <vector>

namespace tickscope {

using namespace tsc;

namespace {

/// Writes twelve significant digits, less any zeros at their end, as in "1.5e+11".
std::string withExponent(double value)
{
    const std::string text = fmt::format("{:.11e}", value);
    const std::size_t exponentAt = text.find('e');

    std::string digits = text.substr(0, exponentAt);
    digits.erase(digits.find_last_not_of('0') + 1);
    if (digits.ends_with('.'))
        digits.pop_back();
    return digits + text.substr(exponentAt);
}

/// Writes a float as Python 2 prints it: with twelve significant digits, and never so that it looks like an integer.
std::string pythonFloat(double value)
{
    constexpr double leastWithExponent = 1e11;
    if (std::abs(value) >= leastWithExponent)
        return withExponent(value);

    const std::string text = fmt::format("{:.12g}", value);
    const bool looksLikeInteger = text.find_first_not_of("-0123456789") == npos;
    return looksLikeInteger ? text + ".0" : text;
}

std::string statisticsText(const Block& block)
{
    // In the script, the median of an odd count and the deviation of a single delta are integers, so they have no ".0".
    const bool isOdd = block.count % 2 == 1;
    const std::string median = isOdd ? std::to_string(block.middle.front()) : pythonFloat(block.median());
    const std::string deviation = block.count == 1 ? "0" : pythonFloat(block.deviation);

    std::string text = fmt::format("median: {}\n", median);
    text += fmt::format("inter-decile mean: {}\n", pythonFloat(block.mean));
    text += fmt::format("min delta: {}\n", block.least);
    text += fmt::format("max delta: {}\n", block.greatest);
    text += fmt::format("inter-decile stddev: {}\n", deviation);
    return text;
}

std::string blockText(const Block& block)
{
    std::string text = block.isAggregate ? "In aggregate, " : "";
    text += fmt::format("for transitions from {} to {}:\n", block.start, block.end);
    text += fmt::format("occurrences: {}\n", block.count);
    if (block.count > 0)
        text += statisticsText(block);
    return text + '\n';
}

std::string categoryHeading(std::size_t category)
{
    // These are in the order of `categories`. The report leaves the flushes out.
    constexpr std::array<std::string_view, FlushCategory> titles{
        "Call overhead:",       "Exception handling overhead:", "LOAD_GLOBAL overhead:",
        "LLVM IR compilation:", "Native code generation:",      "Total time doing compilation in the eval loop:"};
    constexpr std::size_t ruleLength = 40;
    return fmt::format("{}\n{}\n", titles[category], std::string(ruleLength, '-'));
}

std::string missedEventsLine(const Records& records)
{
    std::vector<std::string> counts;
    for (const auto& [name, event] : records.missed)
        counts.push_back(fmt::format("{} {}", name, event.times.size()));
    return fmt::format("missed events: {}\n", fmt::join(counts, ", "));
}

} // namespace

std::string tscReport(const Query& query)
{
    std::string text = "All times are in time stamp counter units, which are related to your CPU frequency.\n\n";

    std::optional<std::size_t> previousCategory;
    for (const Block& block : findBlocks(query)) {
        if (block.category == FlushCategory)
            break;
        if (block.category != previousCategory)
            text += categoryHeading(block.category);
        previousCategory = block.category;
        text += blockText(block);
    }
    return text + missedEventsLine(*query.trace.records<Records>());
}

} // namespace tickscope
