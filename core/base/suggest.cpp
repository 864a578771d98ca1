#include "base/suggest.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace tickscope {

namespace {

/// The Levenshtein distance: how many characters must be inserted, deleted or replaced to turn one text into the other.
std::size_t editDistance(std::string_view a, std::string_view b)
{
    // costs[j] is the distance between the part of `a` read so far and the first j characters of `b`.
    std::vector<std::size_t> costs(b.size() + 1);
    std::iota(costs.begin(), costs.end(), 0);

    for (const char c : a) {
        std::size_t diagonal = costs[0];
        ++costs[0];
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t deletion = costs[j] + 1;
            const std::size_t insertion = costs[j - 1] + 1;
            const std::size_t replacement = c == b[j - 1] ? diagonal : diagonal + 1;
            diagonal = costs[j];
            costs[j] = std::min({deletion, insertion, replacement});
        }
    }
    return costs.back();
}

} // namespace

std::string suggestNearest(std::string_view name, const std::vector<std::string>& valid)
{
    if (valid.empty())
        return {};

    // A name that begins with what was typed comes first, as it is easy to leave off a unit such as _us.
    const auto distanceTo = [&](const std::string& other) {
        // The distance costs the product of the lengths, and a name from a trace can be of any.
        constexpr std::size_t mostCompared = 80;
        const std::size_t distance = editDistance(name.substr(0, mostCompared), other.substr(0, mostCompared));
        return std::pair(!other.starts_with(name), distance);
    };
    const auto nearest = std::ranges::min_element(valid, {}, distanceTo);
    return fmt::format("; did you mean '{}'?", excerpt(*nearest));
}

} // namespace tickscope
