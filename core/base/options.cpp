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
    constexpr std::array<std::pair<std::string_view, int>, 5> units{
        {{"ghz", 9}, {"mhz", 6}, {"khz", 3}, {"hz", 0}, {"", 0}}};
    constexpr int extraDecimals = 9;
    const std::string lower = lowerCase(trimmed(text));
    const auto& [suffix, decimals] =
        *std::ranges::find_if(units, [&](const auto& unit) { return lower.ends_with(unit.first); });
    const std::string_view number = trimmed(std::string_view(lower).substr(0, lower.size() - suffix.size()));
    const auto hertz = parseScaled(number, decimals);
    const bool isWhole = hertz && parseScaledWide(number, decimals + extraDecimals) == Wide(*hertz) * 1'000'000'000;
    return isWhole ? hertz : std::nullopt;
}

} // namespace

void Options::set(const OptionSpec& option, std::string_view value)
{
    if (value.empty() || (option.type == OptionType::Flag && value == "false")) {
        m_values.erase(std::string(option.name));
        return;
    }
    const auto refuse = [&](std::string_view expected) {
        // "2,500" is two and a half in some countries, and two thousand five hundred in others.
        const bool hasComma = contains(value, ",") && option.type != OptionType::Choice;
        throw UsageError(fmt::format("--{} takes {}, not '{}'{}", option.name, expected, excerpt(value),
                                     hasComma ? ": a comma is ambiguous, so write decimals with a point" : ""));
    };
    if (option.type == OptionType::Count
        && (parseScaled(value, 0).value_or(0) < 1 || parseReal(value) != double(*parseScaled(value, 0))))
        refuse("a whole number from 1 up");
    if (option.type == OptionType::Microseconds && parseMicroseconds(value).value_or(-1) < 0)
        refuse("a number of microseconds, or a time like 2.5ms");
    if (option.type == OptionType::Hertz && parseHertz(value).value_or(0) < 1)
        refuse("a whole number of hertz, or a rate like 160MHz");
    if (option.type == OptionType::Flag && value != "true")
        refuse("true or false");
    if (const auto choices = split(option.choices, '|');
        option.type == OptionType::Choice && std::ranges::count(choices, value) == 0)
        refuse(fmt::format("{}", fmt::join(choices, " or ")));
    if (option.check)
        option.check(value);
    m_values[std::string(option.name)] = value;
}

std::string_view Options::text(const OptionSpec& option) const
{
    const auto found = m_values.find(option.name);
    return found == m_values.end() ? option.defaultValue : std::string_view(found->second);
}

std::vector<std::string_view> Options::list(const OptionSpec& option) const
{
    auto items = split(text(option), ' ');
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
