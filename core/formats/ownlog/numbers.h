#pragma once

#include "base/time.h"

#include <span>
#include <string>

namespace tickscope::ownlog {

/// What a comma within a log's numbers is.
enum class Comma : std::uint8_t {
    Unknown,
    DecimalMark,
    /// As in "1.020,5".
    DecimalMarkAndPointsGroup,
    GroupsDigits
};

/// How a log writes its times.
struct TimeSyntax {
    /// How many decimals make nanoseconds of its unit. Unset for ticks.
    std::optional<int> decimals;
    Comma comma = Comma::Unknown;
    /// Even without "0x".
    bool isHexadecimal = false;
    bool isTimeOfDay = false;

    /// Nanoseconds, or ticks. Unset for a text that is no time of this log.
    std::optional<std::int64_t> parse(std::string_view text) const;
    /// What one count of the log comes to.
    std::int64_t scale() const;
};

/// Whether the text could be a time in any log.
bool mayBeTime(std::string_view text);

/// Whether it is like "00001f40".
bool isBareHexadecimal(std::string_view text);

/// Goes by a log's first times. `decimals` is set if the column's name has a unit. Throws FileError where the times can
/// be read in two ways.
TimeSyntax findTimeSyntax(std::span<const std::string> times, std::optional<int> decimals, char separator);

/// "1", "1.0", "0x1", "core1" or "CPU 1". A log with no such cell has one CPU.
std::optional<std::uint16_t> parseCpu(std::string_view text);

/// Unset for a text that is no number, and for "1,234" where the comma could be either.
std::optional<double> parseValue(std::string_view text, Comma comma);

} // namespace tickscope::ownlog
