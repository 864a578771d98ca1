#include "model/options.h"

#include "model/errors.h"
#include "model/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tickscope {

void Options::set(const OptionSpec& option, std::string_view value)
{
    if (value.empty() || (option.type == OptionType::Flag && value == "false")) {
        m_values.erase(std::string(option.name));
        return;
    }
    const auto refuse = [&](std::string_view expected) {
        throw UsageError(fmt::format("--{} takes {}, not '{}'", option.name, expected, excerpt(value)));
    };
    if (option.type == OptionType::Count
        && (parseScaled(value, 0).value_or(0) < 1 || parseReal(value) != double(*parseScaled(value, 0))))
        refuse("a whole number from 1 up");
    if (option.type == OptionType::Microseconds && parseScaled(value, 3).value_or(-1) < 0)
        refuse("a number of microseconds");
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
    return parseScaled(text(option), 3);
}

} // namespace tickscope
