#include "formats/ctf/fieldlister.h"

#include "model/kernel/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tickscope::ctf {

namespace {

double floatOf(const Step& step, std::uint64_t bits)
{
    // The size counts the sign in the place of the mantissa's hidden bit.
    const unsigned exponentBits = step.type->exponentBits;
    const unsigned fractionBits = step.size - exponentBits - 1;
    const std::uint64_t fraction = bits & ((std::uint64_t{1} << fractionBits) - 1);
    const int largestExponent = (1 << exponentBits) - 1;
    const int exponent = int(bits >> fractionBits) & largestExponent;

    double magnitude = fraction == 0 ? HUGE_VAL : std::nan("");
    if (exponent != largestExponent) {
        const std::uint64_t mantissa = exponent == 0 ? fraction : fraction | std::uint64_t{1} << fractionBits;
        magnitude = std::ldexp(double(mantissa), std::max(exponent, 1) - largestExponent / 2 - int(fractionBits));
    }
    return (bits >> (step.size - 1) & 1U) != 0 ? -magnitude : magnitude;
}

std::string textOf(const Step& step, const FieldValue& value)
{
    constexpr unsigned singleBits = 32;
    if (step.isText())
        return std::string(value.text());
    if (step.kind == Step::Kind::Float)
        return step.size <= singleBits ? fmt::to_string(float(floatOf(step, value.bits)))
                                       : fmt::to_string(floatOf(step, value.bits));

    const Wide number = step.numberOf(value.bits);
    for (const Label& label : step.type->labels) {
        if (label.low <= number && number <= label.high)
            return label.name;
    }
    return step.type->isHex && number >= 0 ? kernel::addressText(value.bits) : fmt::to_string(number);
}

} // namespace

void FieldLister::restart()
{
    m_fields.clear();
    m_depth = 0;
}

void FieldLister::addField(const Step& step, const FieldValue& value)
{
    if (m_depth > 0)
        appendToArray(step, textOf(step, value));
    else if (step.kind == Step::Kind::Integer)
        m_fields.addWord(step.name, m_fields.keep(textOf(step, value)), step.numberOf(value.bits));
    else
        m_fields.add(step.name, m_fields.keep(textOf(step, value)));
}

void FieldLister::beginArray(const Step& step)
{
    if (m_depth > 0) {
        appendToArray(step, "[");
    } else {
        m_arrayName = step.name;
        m_array.assign(1, '[');
    }
    ++m_depth;
    m_separator = "";
}

void FieldLister::endElement()
{
    m_separator = ", ";
}

void FieldLister::endArray()
{
    --m_depth;
    m_separator = " ";
    if (!isArrayFull())
        m_array += ']';
    else if (m_depth == 0)
        m_array += "…]";
    if (m_depth == 0)
        m_fields.add(m_arrayName, m_fields.keep(std::move(m_array)));
}

bool FieldLister::isArrayFull() const
{
    constexpr std::size_t longestText = 4096;
    return m_array.size() >= longestText;
}

void FieldLister::appendToArray(const Step& step, std::string_view text)
{
    if (!isArrayFull())
        m_array += fmt::format("{}{}{}{}", m_separator, step.name, step.name.empty() ? "" : "=", text);
    m_separator = " ";
}

} // namespace tickscope::ctf
