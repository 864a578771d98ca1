#include "base/options.h"

#include "base/errors.h"
#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tickscope {

namespace {

/// "2.5", which is microseconds, or "2 ms".
std::optional<Nanos> parseMicroseconds(std::string_view text)
{
    const auto micros = parseScaled(trimmed(text), 3);
    return micros ? micros : parseDuration(lowerCase(trimmed(text)));
}

/// "160000000", "160e6" or "160 MHz". It must come to a whole number.
std::optional<std::int64_t> parseHertz(std::string_view text)
{
    // The last suffix is empty, so one always matches.
    constexpr std::array<std::pair<std::string_view, int>, 5> units{
        {{"ghz", 9}, {"mhz", 6}, {"khz", 3}, {"hz", 0}, {"", 0}}};
    const std::string lower = lowerCase(trimmed(text));
    const auto endsText = [&](const auto& unit) { return lower.ends_with(unit.first); };
    const auto& [suffix, decimals] = *std::ranges::find_if(units, endsText);
    const std::string_view number = trimmed(std::string_view(lower).substr(0, lower.size() - suffix.size()));

    const auto hertz = parseScaled(number, decimals);
    if (!hertz)
        return std::nullopt;

    // Parsing rounds, so only a second reading with more decimals shows a fraction.
    constexpr int extraDecimals = 9;
    constexpr Wide extraScale = 1'000'000'000;
    const bool isWhole = parseScaledWide(number, decimals + extraDecimals) == *hertz * extraScale;
    return isWhole ? hertz : std::nullopt;
}

bool isCount(std::string_view text)
{
    const auto rounded = parseScaled(text, 0);
    return rounded && *rounded >= 1 && parseReal(text) == double(*rounded);
}

[[noreturn]] void refuse(const OptionSpec& option, std::string_view value, std::string_view expected)
{
    std::string message = fmt::format("--{} takes {}, not '{}'", option.name, expected, excerpt(value));
    // "2,500" is two and a half in some countries, and two thousand five hundred in others.
    if (contains(value, ",") && option.type != OptionType::Choice)
        message += ": a comma is ambiguous, so write decimals with a point";
    throw UsageError(message);
}

void checkChoice(const OptionSpec& option, std::string_view value)
{
    const auto choices = split(option.choices, '|');
    if (std::ranges::count(choices, value) > 0)
        return;
    const std::string expected = fmt::format("{}", fmt::join(choices, " or "));
    refuse(option, value, expected);
}

/// Throws UsageError unless the value is one of the option's type.
void checkType(const OptionSpec& option, std::string_view value)
{
    switch (option.type) {
    case OptionType::Count:
        if (!isCount(value))
            refuse(option, value, "a whole number from 1 up");
        break;
    case OptionType::Microseconds:
        if (parseMicroseconds(value).value_or(-1) < 0)
            refuse(option, value, "a number of microseconds, or a time like 2.5ms");
        break;
    case OptionType::Hertz:
        if (parseHertz(value).value_or(0) < 1)
            refuse(option, value, "a whole number of hertz, or a rate like 160MHz");
        break;
    case OptionType::Flag:
        if (value != "true")
            refuse(option, value, "true or false");
        break;
    case OptionType::Choice:
        checkChoice(option, value);
        break;
    case OptionType::Text:
    case OptionType::List:
    case OptionType::Lines:
    case OptionType::File:
    case OptionType::Files:
        break;
    }
}

} // namespace

FileAtOffset FileAtOffset::parse(std::string_view item)
{
    const std::size_t at = item.rfind('@');
    const std::string suffix = lowerCase(at == npos ? "" : item.substr(at + 1));
    Scanner scanner(suffix);
    const bool isNegative = scanner.skip('-');
    const auto offset = scanner.field<std::uint64_t>("0x", 16);
    if (!offset || !scanner.atEnd())
        return {std::string(item)};
    return {std::string(item.substr(0, at)), std::string(item.substr(at)), isNegative ? 0 - *offset : *offset};
}

void Options::set(const OptionSpec& option, std::string_view value)
{
    const bool clearsFlag = option.type == OptionType::Flag && value == "false";
    if (value.empty() || clearsFlag) {
        m_values.erase(std::string(option.name));
        return;
    }
    checkType(option, value);
    if (option.check)
        option.check(value);
    m_values[std::string(option.name)] = value;
}

void Options::add(const OptionSpec& option, std::string_view item)
{
    const bool hasItems = option.isRepeatable() && !text(option).empty();
    set(option, hasItems ? fmt::format("{}{}{}", text(option), option.separator(), item) : std::string(item));
}

std::string_view Options::text(const OptionSpec& option) const
{
    const auto found = m_values.find(option.name);
    return found == m_values.end() ? option.defaultValue : std::string_view(found->second);
}

std::vector<std::string_view> Options::list(const OptionSpec& option) const
{
    auto items = split(text(option), option.separator());
    std::erase(items, "");
    return items;
}

std::optional<std::int64_t> Options::count(const OptionSpec& option) const
{
    return parseScaled(text(option), 0);
}

std::optional<Nanos> Options::duration(const OptionSpec& option) const
{
    return parseMicroseconds(text(option));
}

std::optional<std::int64_t> Options::hertz(const OptionSpec& option) const
{
    return parseHertz(text(option));
}

} // namespace tickscope
