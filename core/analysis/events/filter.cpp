#include "analysis/events/filter.h"

#include "base/pattern.h"
#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tickscope {

namespace {

using Operator = Filter::Operator;

/// Unset for a fraction, and for what needs more than 64 bits.
std::optional<std::uint64_t> bitsOf(Number number)
{
    if (number < -0x1p63L || number >= 0x1p64L || std::floor(number) != number)
        return std::nullopt;
    return std::uint64_t(Wide(number));
}

bool compareNumbers(Operator test, Number value, Number wanted)
{
    // The kernel prints some signed fields in hex, so -1 and 0xffffffffffffffff are one value.
    const auto isEqual = [&] {
        if (value == wanted)
            return true;
        const bool signsDiffer = (value < 0) != (wanted < 0);
        return signsDiffer && bitsOf(value) && bitsOf(value) == bitsOf(wanted);
    };
    switch (test) {
    case Operator::Equal:
        return isEqual();
    case Operator::NotEqual:
        return !isEqual();
    case Operator::Less:
        return value < wanted;
    case Operator::LessOrEqual:
        return value <= wanted;
    case Operator::Greater:
        return value > wanted;
    case Operator::GreaterOrEqual:
        return value >= wanted;
    default:
        return (bitsOf(value).value_or(0) & bitsOf(wanted).value_or(0)) != 0;
    }
}

bool compare(const Filter::Comparison& comparison, EventView& event)
{
    if (comparison.number) {
        if (const auto value = event.number(comparison.field))
            return compareNumbers(comparison.test, *value, *comparison.number);
    }

    const auto text = event.text(comparison.field);
    if (!text)
        return false;
    switch (comparison.test) {
    case Operator::Equal:
        return *text == comparison.text;
    case Operator::NotEqual:
        return *text != comparison.text;
    case Operator::Matches:
        return matchesGlob(comparison.text, *text);
    default:
        return false;
    }
}

std::string inQuotes(std::string_view text)
{
    std::string quoted = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\')
            quoted += '\\';
        quoted += c;
    }
    return quoted + '"';
}

} // namespace

std::string FilterFault::describe(std::string_view filter) const
{
    constexpr std::size_t bytesAround = 40;
    const std::size_t from = place.start - std::min(place.start, bytesAround);
    const std::size_t character = codePointCount(filter.substr(0, place.start)) + 1;
    return fmt::format("--where, at character {} of '{}{}▸{}': {}", character, from > 0 ? "…" : "",
                       filter.substr(from, place.start - from), filter.substr(place.start, bytesAround), cause);
}

bool Filter::holds(const Node& node, EventView& event) const
{
    const auto operandHolds = [&](const Node& operand) { return holds(operand, event); };
    switch (node.kind) {
    case Node::Kind::Comparison:
        return compare(m_comparisons[node.comparison], event);
    case Node::Kind::Not:
        return !operandHolds(node.operands.front());
    case Node::Kind::All:
        return std::ranges::all_of(node.operands, operandHolds);
    case Node::Kind::Any:
        return std::ranges::any_of(node.operands, operandHolds);
    }
    return false;
}

bool isFieldCharacter(char c)
{
    return isWordCharacter(c) || c == '.';
}

std::string equalityText(std::string_view field, std::string_view value, bool isNumber)
{
    const bool isPlainName = !field.empty() && std::ranges::all_of(field, isFieldCharacter);
    const bool isPlainNumber = isNumber && parseInteger<std::int64_t>(value);
    return fmt::format("{} == {}", isPlainName ? std::string(field) : inQuotes(field),
                       isPlainNumber ? std::string(value) : inQuotes(value));
}

std::string narrowedFilter(std::string_view filter, std::string_view condition)
{
    filter = trimmed(filter);
    if (filter.empty())
        return std::string(condition);
    if (contains(filter, "||"))
        return fmt::format("({}) && {}", filter, condition);
    return fmt::format("{} && {}", filter, condition);
}

} // namespace tickscope
