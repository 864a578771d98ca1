#include "firmware/tsc/report.h"

#include "base/text.h"
#include "firmware/tsc/blocks.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

namespace tickscope {

using namespace tsc;

namespace {

/// As Python 2 prints a float.
std::string real(double value)
{
    if (std::abs(value) >= 1e11) {
        const std::string text = fmt::format("{:.11e}", value);
        std::string digits(before(text, "e"));
        digits.erase(digits.find_last_not_of('0') + 1);
        return digits.substr(0, digits.size() - (digits.ends_with('.') ? 1 : 0)) + text.substr(text.find('e'));
    }

    const std::string text = fmt::format("{:.12g}", value);
    return text.find_first_not_of("-0123456789") == npos ? text + ".0" : text;
}

std::string blockText(const Block& block)
{
    std::string text = fmt::format("{}for transitions from {} to {}:\noccurrences: {}\n",
                                   block.isAggregate ? "In aggregate, " : "", block.start, block.end, block.count);
    if (block.count > 0)
        text +=
            fmt::format("median: {}\ninter-decile mean: {}\nmin delta: {}\nmax delta: {}\ninter-decile stddev: {}\n",
                        block.count % 2 == 1 ? std::to_string(block.middle[0]) : real(block.median()), real(block.mean),
                        block.least, block.greatest, block.count == 1 ? "0" : real(block.deviation));
    return text + '\n';
}

} // namespace

std::string tscReport(const Query& query)
{
    constexpr std::array titles{
        "Call overhead:",       "Exception handling overhead:", "LOAD_GLOBAL overhead:",
        "LLVM IR compilation:", "Native code generation:",      "Total time doing compilation in the eval loop:"};
    std::string text = "All times are in time stamp counter units, which are related to your CPU frequency.\n\n";
    std::optional<std::size_t> category;
    for (const Block& block : findBlocks(query)) {
        if (block.category == FlushCategory)
            break;
        if (std::exchange(category, block.category) != block.category)
            text += fmt::format("{}\n{}\n", titles[block.category], std::string(40, '-'));
        text += blockText(block);
    }

    std::vector<std::string> missed;
    for (const auto& [name, event] : query.trace.records<Records>()->missed)
        missed.push_back(fmt::format("{} {}", name, event.times.size()));
    return text + fmt::format("missed events: {}\n", fmt::join(missed, ", "));
}

} // namespace tickscope
