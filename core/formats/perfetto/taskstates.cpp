#include "formats/perfetto/taskstates.h"

#include "base/text.h"
#include "trackers/linux/taskstate.h"

namespace tickscope::perfetto {

namespace {

/// `letters` has one for each bit, from the lowest.
std::string joinLetters(std::uint64_t state, std::string_view letters)
{
    std::string text;
    for (std::size_t bit = 0; bit < letters.size(); ++bit) {
        if ((state >> bit & 1U) == 0)
            continue;
        if (!text.empty())
            text += '|';
        text += letters[bit];
    }
    return text;
}

} // namespace

TaskStates::TaskStates(std::string_view release)
{
    Scanner scanner(release);
    const auto major = scanner.integer<int>();
    const auto minor = scanner.field<int>(".");
    if (major && minor)
        m_version = {*major, *minor};
}

std::string TaskStates::textOf(std::uint64_t state) const
{
    constexpr std::uint64_t preemptedInAny = 4096;
    constexpr std::uint64_t uninterruptibleWithoutLoad = 1026;
    if (state == 0)
        return "R";
    if (m_version == std::pair(0, 0)) {
        const char letter = tracepoint::stateLetter(std::to_string(state));
        return letter == 'R' ? "R+" : std::string{letter};
    }

    // The bit above all the states says that the task was preempted.
    std::string_view letters = "SDTtXZxKWP";
    if (m_version >= std::pair(4, 14))
        letters = "SDTtXZPI";
    else if (m_version >= std::pair(4, 8))
        letters = "SDTtXZxKWPNn";
    else if (m_version >= std::pair(4, 2))
        letters = "SDTtXZxKWPN";
    if (state == preemptedInAny || state == std::uint64_t{1} << letters.size())
        return "R+";
    if (state == uninterruptibleWithoutLoad)
        return "I";

    const std::string text = joinLetters(state, letters);
    return text.empty() ? "?" : text;
}

} // namespace tickscope::perfetto
