#pragma once

#include "base/text.h"
#include "trackers/system/event.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace tickscope::ftrace {

/// The bits of a record's common_flags.
namespace flag {
constexpr std::uint64_t irqsOff = 0x01;
constexpr std::uint64_t needResched = 0x04;
constexpr std::uint64_t hardIrq = 0x08;
constexpr std::uint64_t softirq = 0x10;
constexpr std::uint64_t preemptResched = 0x20;
constexpr std::uint64_t nmi = 0x40;
constexpr std::uint64_t softirqsOff = 0x80;
} // namespace flag

/// Whether a word could be flags as letters.
bool areFlags(std::string_view word);

/// From flags as letters, like "d.h2.".
kernel::Level levelOfFlags(std::string_view letters);

constexpr kernel::Level levelOfFlags(std::uint64_t bits)
{
    if ((bits & (flag::hardIrq | flag::nmi)) != 0)
        return kernel::Level::HardIrq;
    return (bits & flag::softirq) != 0 ? kernel::Level::Softirq : kernel::Level::Task;
}

inline bool isFlagLetter(char c)
{
    return isWordCharacter(c) || c == '.';
}

/// The five letters that the kernel prints for a record's common_flags and common_preempt_count.
std::string flagLetters(std::uint64_t bits, std::uint64_t preemptCount);

} // namespace tickscope::ftrace
