#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace tickscope {

using Nanos = std::int64_t;
__extension__ using Wide = __int128;

constexpr Nanos nanosPerSecond = 1'000'000'000;

/// Both ends belong to the range.
struct TimeRange {
    Nanos begin = 0;
    Nanos end = 0;

    Nanos length() const { return end - begin; }
    Nanos middle() const { return begin + length() / 2; }
    bool contains(Nanos time) const { return begin <= time && time <= end; }
    bool touches(TimeRange other) const { return begin <= other.end && other.begin <= end; }
    Nanos overlap(TimeRange other) const
    {
        return std::max<Nanos>(0, std::min(end, other.end) - std::max(begin, other.begin));
    }
    TimeRange shifted(Nanos by) const { return {begin + by, end + by}; }
    TimeRange united(TimeRange other) const { return {std::min(begin, other.begin), std::max(end, other.end)}; }
    bool operator==(const TimeRange&) const = default;
};

/// What the numbers on a trace's clock mean.
enum class TimeUnit : std::uint8_t { Nanoseconds, Ticks };

inline std::int64_t saturate(Wide value)
{
    using Limits = std::numeric_limits<std::int64_t>;
    return std::int64_t(std::clamp<Wide>(value, -Limits::max(), Limits::max()));
}

inline Nanos saturatingSum(Nanos a, Nanos b)
{
    return saturate(Wide(a) + b);
}

/// The nearest integer to an exact fraction, halves away from zero. The denominator is positive.
std::int64_t roundedRatio(Wide numerator, Wide denominator);

/// Ticks of a clock as nanoseconds, held within limits::nanos.
Nanos ticksToNanos(Wide ticks, std::int64_t hertz);

/// The same, rounded down, as the formats of firmware define their times.
Nanos floorToNanos(Wide ticks, std::int64_t hertz);

/// A decimal number times 10^decimals, exactly: ("6.5014", 9) is 6501400000. Takes a sign and an exponent.
std::optional<std::int64_t> parseScaled(std::string_view text, int decimals);

/// The same, for sums that must be rounded only once. At most 10^30.
std::optional<Wide> parseScaledWide(std::string_view text, int decimals);
/// "250ms", "1.5 s", "20us", "3ns".
std::optional<Nanos> parseDuration(std::string_view text);

/// Seconds (or ticks) on the trace's clock, or "+250ms" from `start`. Throws UsageError.
Nanos parseTime(std::string_view text, Nanos start, TimeUnit unit);

/// value / 10^decimals with all its decimals: (1500, 3) is "1.500".
std::string formatScaled(std::int64_t value, int decimals);

/// For people: "12.40 ms".
std::string formatDuration(Nanos duration, TimeUnit unit = TimeUnit::Nanoseconds);

/// For an axis: "20 µs", "1.5 ms".
std::string formatRoundDuration(Nanos duration, TimeUnit unit);

enum class ValueUnit : std::uint8_t { None, Nanoseconds, Hertz, Kilohertz, Mcps };

/// For people, a counter's value. Times and frequencies are shown in a fitting multiple.
std::string formatValue(double value, ValueUnit unit);

/// For people: "6.501400 s", with nanoseconds only where there are any.
std::string formatTime(Nanos time, TimeUnit unit = TimeUnit::Nanoseconds);

} // namespace tickscope
