#include "formats/ftrace/flags.h"

#include "base/text.h"

#include <algorithm>

namespace tickscope::ftrace {

namespace {

/// One column shows two bits. `letters` has those for neither, the first alone, the second alone and both.
char letterOfPair(std::uint64_t bits, std::uint64_t first, std::uint64_t second, std::string_view letters)
{
    const std::size_t ofFirst = (bits & first) != 0 ? 1 : 0;
    const std::size_t ofSecond = (bits & second) != 0 ? 2 : 0;
    return letters[ofFirst + ofSecond];
}

char contextLetter(std::uint64_t bits)
{
    if ((bits & flag::nmi) != 0)
        return (bits & flag::hardIrq) != 0 ? 'Z' : 'z';
    return letterOfPair(bits, flag::hardIrq, flag::softirq, ".hsH");
}

char depthLetter(std::uint64_t depth)
{
    return ".123456789abcdef"[depth & 0xf];
}

} // namespace

bool areFlags(std::string_view word)
{
    constexpr std::size_t fewest = 3;
    constexpr std::size_t most = 10;
    return word.size() >= fewest && word.size() <= most && std::ranges::all_of(word, isFlagLetter);
}

kernel::Level levelOfFlags(std::string_view letters)
{
    // The first two say whether interrupts are off and whether a switch is due.
    const std::string_view rest = letters.substr(std::min<std::size_t>(2, letters.size()));
    if (std::ranges::any_of(rest, [](char letter) { return isOneOf(letter, "hHzZ"); }))
        return kernel::Level::HardIrq;
    return isOneOf('s', rest) ? kernel::Level::Softirq : kernel::Level::Task;
}

std::string flagLetters(std::uint64_t bits, std::uint64_t preemptCount)
{
    const std::uint64_t migrateDisableDepth = preemptCount >> 4;
    return {letterOfPair(bits, flag::irqsOff, flag::softirqsOff, ".dbD"),
            letterOfPair(bits, flag::needResched, flag::preemptResched, ".npN"), contextLetter(bits),
            depthLetter(preemptCount), depthLetter(migrateDisableDepth)};
}

} // namespace tickscope::ftrace
