#include "trackers/linux/taskstate.h"

#include "base/text.h"
#include "trackers/system/event.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace tickscope::tracepoint {

namespace {

/// For a state's number where nothing says which kernel's it is.
char letterOfNumber(std::uint64_t state)
{
    // A preempted task has one bit above all the states, and which that is depends on the kernel.
    constexpr std::array<std::uint64_t, 6> runnable{0, 256, 512, 1024, 2048, 4096};
    if (std::ranges::count(runnable, state) > 0)
        return 'R';

    constexpr std::uint64_t reportedIdle = 0x80;
    constexpr std::uint64_t uninterruptibleWithoutLoad = 0x402;
    if (state == reportedIdle || state == uninterruptibleWithoutLoad)
        return 'I';

    // The next bit, 64, is a dead task before 4.14 and a parked one since.
    constexpr std::string_view letters = "SDTtXZ";
    const auto bit = std::size_t(std::countr_zero(state));
    return bit < letters.size() ? letters[bit] : kernel::unknownTaskState;
}

} // namespace

char stateLetter(std::string_view state)
{
    if (state.empty())
        return kernel::unknownTaskState;
    if (isDigit(state.front())) {
        if (const auto number = Scanner(state).number<std::uint64_t>())
            return letterOfNumber(*number);
    }
    if (state.starts_with('R'))
        return state == "R" || state == "R+" ? 'R' : kernel::unknownTaskState;
    // Before 4.14 an idle kernel thread printed as "D|N": uninterruptible, but not counted as load.
    if (state.starts_with('D') && contains(state, "N"))
        return 'I';
    return isLetter(state.front()) ? state.front() : kernel::unknownTaskState;
}

} // namespace tickscope::tracepoint
