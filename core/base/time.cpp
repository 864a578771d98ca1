#include "base/time.h"

#include "base/errors.h"
#include "base/limits.h"
#include "base/text.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <limits>

namespace tickscope {

std::int64_t roundedRatio(Wide numerator, Wide denominator)
{
    const bool isNegative = numerator < 0;
    const Wide magnitude = isNegative ? -numerator : numerator;
    const Wide rounded = (magnitude * 2 + denominator) / (denominator * 2);
    return saturate(isNegative ? -rounded : rounded);
}

Nanos ticksToNanos(Wide ticks, std::int64_t hertz)
{
    const Nanos nanos = hertz == nanosPerSecond ? saturate(ticks) : roundedRatio(ticks * nanosPerSecond, hertz);
    return std::clamp(nanos, -limits::nanos, limits::nanos);
}

Nanos floorToNanos(Wide ticks, std::int64_t hertz)
{
    // More ticks than this are past the limit at any rate, and would overflow.
    constexpr Wide mostTicks = Wide(1) << 96;
    constexpr std::uint64_t fitsProduct = std::numeric_limits<std::uint64_t>::max() / nanosPerSecond;
    Wide nanos = ticks;
    if (hertz != nanosPerSecond && ticks >= 0 && ticks <= fitsProduct) {
        // A division of 64 bits is several times faster.
        nanos = std::uint64_t(ticks) * nanosPerSecond / std::uint64_t(hertz);
    } else if (hertz != nanosPerSecond) {
        const Wide scaled = std::clamp(ticks, -mostTicks, mostTicks) * nanosPerSecond;
        // Division rounds towards zero.
        nanos = (scaled < 0 ? scaled - hertz + 1 : scaled) / hertz;
    }
    return Nanos(std::clamp<Wide>(nanos, -limits::nanos, limits::nanos));
}

namespace {

std::string formatFrequency(double hertz)
{
    if (hertz >= 1e9)
        return fmt::format("{:.7g} GHz", hertz / 1e9);
    if (hertz >= 1e6)
        return fmt::format("{:.7g} MHz", hertz / 1e6);
    return fmt::format("{:.7g} Hz", hertz);
}

std::string formatNumber(double value)
{
    const bool isWhole = std::abs(value) < 1e15 && value == std::floor(value);
    return isWhole ? groupDigits(std::int64_t(value)) : fmt::format("{:.6g}", value);
}

struct DurationUnit {
    double nanos;
    std::string_view name;
};

/// The limits lie just below the next unit, so that no duration is rounded up to "1000.0".
DurationUnit unitFor(double nanos)
{
    if (nanos < 999'950)
        return {1e3, "µs"};
    if (nanos < 999'950'000)
        return {1e6, "ms"};
    return {1e9, "s"};
}

/// How many decimals show a number below 1000 with four digits.
int decimalsForFourDigits(double number)
{
    if (number < 10)
        return 3;
    if (number < 100)
        return 2;
    return 1;
}

/// The text's number times 10^decimals, rounded half away from zero. Unset if its size is above `greatest`.
template <typename Number>
std::optional<Number> parseDecimal(std::string_view text, int decimals, Number greatest)
{
    Scanner scanner(text);
    const bool negative = scanner.skip('-');
    const std::string_view whole = scanner.takeWhile(isDigit);
    const std::string_view fraction = scanner.skip('.') ? scanner.takeWhile(isDigit) : std::string_view();
    if (whole.empty() && fraction.empty())
        return std::nullopt;
    if (scanner.skip('e') || scanner.skip('E')) {
        scanner.skip('+');
        const auto exponent = scanner.integer<std::int16_t>();
        if (!exponent)
            return std::nullopt;
        decimals += *exponent;
    }
    if (!scanner.atEnd())
        return std::nullopt;

    // The digits on both sides of the point make one series, which goes on with zeros.
    const auto digitAt = [&](std::size_t index) {
        if (index < whole.size())
            return whole[index] - '0';
        const std::size_t inFraction = index - whole.size();
        return inFraction < fraction.size() ? fraction[inFraction] - '0' : 0;
    };
    const std::ptrdiff_t kept = std::ssize(whole) + decimals;
    const Number greatestBeforeLastDigit = greatest / 10;
    Number value = 0;
    for (std::ptrdiff_t index = 0; index < kept; ++index) {
        if (value > greatestBeforeLastDigit)
            return std::nullopt;
        value = value * 10 + digitAt(std::size_t(index));
    }
    if (kept >= 0 && digitAt(std::size_t(kept)) >= 5)
        ++value;
    if (value > greatest)
        return std::nullopt;
    return negative ? -value : value;
}

/// For the usual stamp, which has no sign or exponent, needs no rounding and cannot overflow. Negative for any other.
std::int64_t parsePlainDecimal(std::string_view text, int decimals)
{
    constexpr std::ptrdiff_t mostDigits = 18;
    std::uint64_t value = 0;
    std::size_t at = 0;
    const auto takeDigits = [&] {
        const std::size_t first = at;
        for (; at < text.size() && isDigit(text[at]); ++at)
            value = value * 10 + std::uint64_t(text[at] - '0');
        return std::ptrdiff_t(at - first);
    };

    const std::ptrdiff_t wholeDigits = takeDigits();
    if (at < text.size() && text[at] == '.')
        ++at;
    std::ptrdiff_t zeros = decimals - takeDigits();
    if (at < text.size() || wholeDigits == 0 || zeros < 0 || wholeDigits + decimals > mostDigits)
        return -1;
    for (; zeros > 0; --zeros)
        value *= 10;
    return std::int64_t(value);
}

} // namespace

std::optional<std::int64_t> parseScaled(std::string_view text, int decimals)
{
    if (const std::int64_t plain = parsePlainDecimal(text, decimals); plain >= 0)
        return plain;
    return parseDecimal(text, decimals, limits::nanos);
}

std::optional<Wide> parseScaledWide(std::string_view text, int decimals)
{
    constexpr Wide tenToThe15 = 1'000'000'000'000'000;
    return parseDecimal(text, decimals, tenToThe15 * tenToThe15);
}

std::optional<Nanos> parseDuration(std::string_view text)
{
    constexpr std::array<std::pair<std::string_view, int>, 6> units{
        {{"ns", 0}, {"us", 3}, {"µs", 3}, {"\u03bcs", 3}, {"ms", 6}, {"s", 9}}};
    for (const auto& [suffix, decimals] : units) {
        if (text.ends_with(suffix))
            return parseScaled(trimmed(text.substr(0, text.size() - suffix.size())), decimals);
    }
    return std::nullopt;
}

Nanos parseTime(std::string_view text, Nanos start, TimeUnit unit)
{
    const bool isTickClock = unit == TimeUnit::Ticks;
    text = trimmed(text);
    // A clock without a unit runs at a tick to the nanosecond, and a bare whole number counts its ticks.
    const bool countsTicks = isTickClock && text.find_first_not_of("+-0123456789") == npos;
    const int decimals = countsTicks ? 0 : 9;
    if (text.starts_with('+')) {
        const auto offset = countsTicks ? parseScaled(text.substr(1), 0) : parseDuration(text.substr(1));
        if (offset && *offset >= 0)
            return std::min(start + *offset, limits::nanos);
    } else if (const auto time = parseScaled(text, decimals)) {
        return *time;
    }

    const std::string_view expected = isTickClock
                                        ? "ticks, as this trace's clock has no unit (1500, or +200 from the start)"
                                        : "seconds (6.5014), or an offset from the start with a unit (+250ms)";
    throw UsageError(fmt::format("'{}' is not a time: give {}", text, expected));
}

std::string formatScaled(std::int64_t value, int decimals)
{
    std::uint64_t scale = 1;
    for (int i = 0; i < decimals; ++i)
        scale *= 10;
    const std::uint64_t size = value < 0 ? 0 - std::uint64_t(value) : std::uint64_t(value);
    return fmt::format("{}{}.{:0{}}", value < 0 ? "-" : "", size / scale, size % scale, decimals);
}

std::string formatDuration(Nanos duration, TimeUnit unit)
{
    if (unit == TimeUnit::Ticks)
        return fmt::format("{} ticks", groupDigits(duration));
    const double size = std::abs(double(duration));
    if (size < 1e3)
        return duration == 0 ? "0" : fmt::format("{} ns", duration);
    const auto [scale, name] = unitFor(size);
    const int decimals = decimalsForFourDigits(size / scale);
    return fmt::format("{:.{}f} {}", double(duration) / scale, decimals, name);
}

std::string formatRoundDuration(Nanos duration, TimeUnit unit)
{
    if (unit == TimeUnit::Ticks || duration == 0)
        return groupDigits(duration);
    constexpr std::array names{"ns", "µs", "ms", "s"};
    std::size_t step = 0;
    for (Nanos size = std::abs(duration); size >= 1000 && step + 1 < names.size(); size /= 1000)
        ++step;
    std::string text = formatScaled(duration, 3 * int(step));
    text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.'))
        text.pop_back();
    return fmt::format("{} {}", text, names[step]);
}

std::string formatValue(double value, ValueUnit unit)
{
    switch (unit) {
    case ValueUnit::Nanoseconds:
        // The bounds keep the value within what Nanos can hold.
        return formatDuration(std::llround(std::clamp(value, -9e18, 9e18)));
    case ValueUnit::Hertz:
        return formatFrequency(value);
    case ValueUnit::Kilohertz:
        return formatFrequency(value * 1e3);
    case ValueUnit::Mcps:
        return formatNumber(value) + " MCPS";
    default:
        return formatNumber(value);
    }
}

std::string formatTime(Nanos time, TimeUnit unit)
{
    if (unit == TimeUnit::Ticks)
        return formatDuration(time, unit);
    const bool isWholeMicroseconds = time % 1000 == 0;
    if (isWholeMicroseconds)
        return formatScaled(time / 1000, 6) + " s";
    return formatScaled(time, 9) + " s";
}

} // namespace tickscope
