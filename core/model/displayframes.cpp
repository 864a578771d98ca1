#include "model/displayframes.h"

#include <fmt/format.h>

#include <array>
#include <string_view>

namespace tickscope {

std::string DisplayFrame::describeJank() const
{
    // The first cause has bit 1, as bit 0 says that the frame was not late.
    constexpr std::array<std::string_view, 10> causes{"the compositor was scheduled late",
                                                      "the time of the refresh was predicted wrongly",
                                                      "the display was late",
                                                      "the compositor was late on the CPU",
                                                      "the compositor was late on the GPU",
                                                      "the app was late",
                                                      "it queued behind the app's earlier frames",
                                                      "the cause is unknown",
                                                      "it queued behind the compositor's earlier frames",
                                                      "it was dropped"};

    std::vector<std::string> found;
    for (std::size_t index = 0; index < causes.size(); ++index) {
        if ((jank >> (index + 1) & 1U) != 0)
            found.emplace_back(causes[index]);
    }

    constexpr std::uint32_t knownBits = (1U << (causes.size() + 1)) - 1;
    if (const std::uint32_t unknownBits = jank & ~knownBits)
        found.push_back(fmt::format("jank type {}", unknownBits));
    return fmt::to_string(fmt::join(found, ", and "));
}

} // namespace tickscope
