#include "formats/ownlog/numbers.h"

#include "base/errors.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/addressnames.h"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

namespace tickscope::ownlog {

namespace {

constexpr int decimalsOfSeconds = 9;
constexpr std::size_t groupDigitCount = 3;

/// Takes "2027-01-01 " or "2027-01-01T", and returns its midnight. 0 if there is no date.
Wide takeDate(Scanner& scanner)
{
    using namespace std::chrono;
    Scanner ahead = scanner;
    const auto years = ahead.integer<std::uint16_t>();
    const auto months = ahead.field<std::uint8_t>("-");
    const auto dayOfMonth = ahead.field<std::uint8_t>("-");
    if (!years || !months || !dayOfMonth || !(ahead.skip(' ') || ahead.skip('T')))
        return 0;
    const year_month_day date{year(*years), month(*months), day(*dayOfMonth)};
    if (!date.ok())
        return 0;
    scanner = ahead;
    return Wide(seconds(sys_days(date).time_since_epoch()).count()) * nanosPerSecond;
}

/// "12:00:05.636", perhaps after a date. Zephyr goes on with ",077", and Python has a comma for the point.
std::optional<Nanos> parseTimeOfDay(std::string_view text)
{
    Scanner scanner(text.substr(0, text.size() - (text.ends_with('Z') ? 1 : 0)));
    const Wide midnight = takeDate(scanner);
    const auto hours = scanner.integer<std::uint32_t>();
    const auto minutes = scanner.field<std::uint8_t>(":");
    if (!hours || !minutes || !scanner.skip(':'))
        return std::nullopt;

    std::string seconds(scanner.rest());
    if (contains(seconds, "."))
        std::erase(seconds, ',');
    std::ranges::replace(seconds, ',', '.');
    const auto nanos = parseScaled(seconds, decimalsOfSeconds);
    const Wide time = midnight + (Wide(*hours) * 60 + *minutes) * 60 * nanosPerSecond + nanos.value_or(0);
    return nanos && time >= 0 && time <= limits::nanos ? std::optional(Nanos(time)) : std::nullopt;
}

/// A time that says its own unit, whatever its column's is.
std::optional<Nanos> parseWithUnit(std::string_view text)
{
    return contains(text, ":") ? parseTimeOfDay(text) : parseDuration(text);
}

/// What the number shows its commas to be.
Comma commaOf(std::string_view number)
{
    const std::size_t comma = number.find(',');
    if (comma == npos)
        return Comma::Unknown;
    if (number.find_first_of(",.", comma + 1) != npos)
        return Comma::GroupsDigits;

    const std::size_t digitsBefore = comma - (number.starts_with('-') ? 1 : 0);
    const bool mayBeGroups =
        number.size() - comma - 1 == groupDigitCount && digitsBefore <= groupDigitCount && !number.starts_with('0');
    return mayBeGroups ? Comma::Unknown : Comma::DecimalMark;
}

/// "1020,5" for "1.020,5" and the mark ".". Unset unless the mark parts the digits in threes.
std::optional<std::string> withoutGroups(std::string_view text, std::string_view mark)
{
    Scanner scanner(text);
    std::string number = scanner.skip('-') ? "-" : "";
    const std::string_view first = scanner.takeWhile(isDigit);
    if (first.empty() || first.size() > groupDigitCount || first.starts_with('0') || !scanner.rest().starts_with(mark))
        return std::nullopt;

    number += first;
    while (scanner.skip(mark)) {
        const std::string_view group = scanner.takeWhile(isDigit);
        if (group.size() != groupDigitCount)
            return std::nullopt;
        number += group;
    }
    return number += scanner.rest();
}

/// Unset for a number that has no groups, or only commas between them.
std::optional<std::string> ungrouped(std::string_view text, Comma comma)
{
    for (const std::string_view mark : {" ", "\u00a0", "\u202f", "'", "\u2019"}) {
        if (auto number = withoutGroups(text, mark))
            return number;
    }
    return comma == Comma::DecimalMarkAndPointsGroup ? withoutGroups(text, ".") : std::nullopt;
}

/// With a point for its decimal mark, and no groups. A comma that could be either stays, and so makes it unreadable.
std::string plainNumber(std::string_view text, Comma comma)
{
    std::string number(text);
    if (comma == Comma::GroupsDigits && commaOf(text) != Comma::DecimalMark)
        std::erase(number, ',');
    else if (comma == Comma::DecimalMark || comma == Comma::DecimalMarkAndPointsGroup)
        std::ranges::replace(number, ',', '.');
    return number;
}

/// A spreadsheet writes a long count as "1.23457E+09", and so loses its last digits.
bool isRoundedCount(std::string_view text)
{
    return contains(text, "E+") && isDigit(text.back());
}

Comma findComma(std::span<const std::string> times, char separator)
{
    const auto count = [&](Comma comma) {
        return std::ranges::count_if(
            times, [comma](const std::string& time) { return !contains(time, ":") && commaOf(time) == comma; });
    };
    const auto grouped = count(Comma::GroupsDigits);
    const auto decimal = count(Comma::DecimalMark);
    if (grouped > decimal)
        return Comma::GroupsDigits;

    // A point alone is a decimal mark. Beside another point, or in a log with decimal commas, it is none.
    const auto hasTwoPoints = [](const std::string& time) { return std::ranges::count(time, '.') > 1; };
    const auto hasDecimalPoint = [](const std::string& time) {
        return contains(time, ".") && !withoutGroups(time, ".");
    };
    if ((decimal > 0 || std::ranges::any_of(times, hasTwoPoints)) && std::ranges::none_of(times, hasDecimalPoint))
        return Comma::DecimalMarkAndPointsGroup;

    // Those who part their columns with semicolons do so because their decimal mark is a comma.
    if (decimal > 0 || separator == ';')
        return Comma::DecimalMark;
    const auto hasComma = [](const std::string& time) { return contains(time, ",") && !contains(time, ":"); };
    if (const auto unclear = std::ranges::find_if(times, hasComma); unclear != times.end())
        throw FileError(fmt::format("the time '{}' is ambiguous, as its comma can be a decimal mark or group its "
                                    "digits: write a point, or no comma",
                                    excerpt(*unclear)));
    return Comma::Unknown;
}

} // namespace

std::int64_t TimeSyntax::scale() const
{
    std::int64_t scale = 1;
    for (int digit = 0; digit < decimals.value_or(0); ++digit)
        scale *= 10;
    return scale;
}

std::optional<std::int64_t> TimeSyntax::parse(std::string_view text) const
{
    auto count = parseInteger<std::uint64_t>(text, isHexadecimal ? 16 : 10);
    if (!count)
        count = parseAddress(text);
    if (count) {
        const Wide time = Wide(*count) * scale();
        return time <= limits::nanos ? std::optional(std::int64_t(time)) : std::nullopt;
    }

    if (isHexadecimal)
        return std::nullopt;
    if (contains(text, ":") || text.ends_with('s'))
        return decimals ? parseWithUnit(text) : std::nullopt;
    if (const auto number = ungrouped(text, comma))
        return parse(*number);
    if (contains(text, ",") && comma != Comma::Unknown) {
        const std::string number = plainNumber(text, comma);
        return contains(number, ",") ? std::nullopt : TimeSyntax{decimals}.parse(number);
    }
    const bool isFractionOfTick = !decimals && !parseInteger<std::int64_t>(text);
    return isFractionOfTick ? std::nullopt : parseScaled(text, decimals.value_or(0));
}

bool mayBeTime(std::string_view text)
{
    const auto reads = [text](Comma comma) { return TimeSyntax{0, comma}.parse(text).has_value(); };
    return reads(Comma::DecimalMarkAndPointsGroup) || reads(Comma::GroupsDigits);
}

bool isBareHexadecimal(std::string_view text)
{
    return std::ranges::any_of(text, isDigit) && std::ranges::any_of(text, isLetter)
        && parseInteger<std::uint64_t>(text, 16);
}

TimeSyntax findTimeSyntax(std::span<const std::string> times, std::optional<int> decimals, char separator)
{
    if (const auto rounded = std::ranges::find_if(times, isRoundedCount); rounded != times.end())
        throw FileError(fmt::format("the time '{}' has lost digits in a spreadsheet: open the log as it was written",
                                    excerpt(*rounded)));

    // Most hexadecimal counts have a letter. An e alone may be an exponent's.
    const auto isSurelyHexadecimal = [](const std::string& time) {
        return isBareHexadecimal(time) && time.find_first_of("abcdfABCDF") != npos;
    };
    constexpr std::ptrdiff_t timesToEachWithLetter = 10;
    if (std::ranges::count_if(times, isSurelyHexadecimal) * timesToEachWithLetter > std::ssize(times))
        return {.decimals = decimals, .isHexadecimal = true};

    TimeSyntax syntax{decimals, findComma(times, separator)};
    const auto hasColon = [](const std::string& time) { return contains(time, ":"); };
    syntax.isTimeOfDay = 2 * std::ranges::count_if(times, hasColon) > std::ssize(times);
    const auto ticks =
        std::ranges::count_if(times, [&](const std::string& time) { return syntax.parse(time).has_value(); });

    // A spreadsheet drops the decimals of whole seconds, and one damaged line among many ticks must not decide.
    constexpr std::ptrdiff_t ticksToEachDamaged = 50;
    if (!decimals && (std::ssize(times) - ticks) * ticksToEachDamaged > ticks)
        syntax.decimals = decimalsOfSeconds;
    return syntax;
}

std::optional<std::uint16_t> parseCpu(std::string_view text)
{
    if (text.empty())
        return 0;

    // The last digits of "1.0", "0x10" or "-1" are not its value.
    const bool beginsAsNumber = isDigit(text.front()) || text.front() == '-';
    const bool isOtherNumber = beginsAsNumber && !std::ranges::all_of(text, isDigit);
    if (const auto number = isOtherNumber ? parseValue(text, Comma::Unknown) : std::nullopt) {
        const bool isCpu = *number >= 0 && *number < limits::cpus && *number == std::floor(*number);
        return isCpu ? std::optional(std::uint16_t(*number)) : std::nullopt;
    }

    const auto cpu = parseInteger<std::uint16_t>(text.substr(text.find_last_not_of("0123456789") + 1));
    return cpu < limits::cpus ? cpu : std::nullopt;
}

std::optional<double> parseValue(std::string_view text, Comma comma)
{
    if (const auto bits = parseAddress(text))
        return double(*bits);
    if (text.starts_with('+'))
        text.remove_prefix(1);
    if (const auto number = ungrouped(text, comma))
        return parseValue(*number, comma);
    if (!contains(text, ","))
        return parseReal(text);
    const Comma own = commaOf(text);
    return parseReal(plainNumber(text, own == Comma::Unknown ? comma : own));
}

} // namespace tickscope::ownlog
