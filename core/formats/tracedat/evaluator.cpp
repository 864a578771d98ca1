#include "formats/tracedat/evaluator.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tickscope::tracedat {

using Kind = Expression::Kind;

std::string Evaluator::print(const PrintFormat::Piece& piece) const
{
    const Conversion& conversion = piece.conversion;
    Layout layout{conversion.width, conversion.precision};
    if (conversion.takesWidth)
        layout.width = std::int32_t(integerOf(piece.width).bits);
    if (conversion.takesPrecision)
        layout.precision = std::int32_t(integerOf(piece.precision).bits);

    if (conversion.letter == 0)
        return {};
    if (conversion.letter == 's')
        return printString(conversion, layout, textOf(piece.value));
    if (conversion.letter == 'p' && printsPointee(conversion.pointerKind))
        return printPointee(conversion, layout, m_record.data(*piece.value.field));

    const std::uint64_t bits = integerOf(piece.value).bits;
    if (conversion.letter == 'c')
        return printString(conversion, layout, std::string(1, char(bits)));
    if (conversion.letter == 'p')
        return printString(conversion, layout, pointerText(conversion, bits));
    return printInteger(conversion, layout, bits);
}

std::string Evaluator::pointerText(const Conversion& conversion, std::uint64_t pointer) const
{
    const std::size_t longSize = m_printer.longSize();
    const char kind = conversion.pointerKind.empty() ? 'x' : conversion.pointerKind.front();
    pointer = extendBits(pointer, longSize, false);
    if (isOneOf(kind, "sf"))
        return m_printer.symbol(pointer, m_record);
    if (isOneOf(kind, "SFB"))
        return m_printer.symbolWithOffset(pointer, m_record);
    if (kind == 'e')
        return printError(std::int64_t(extendBits(pointer, longSize, true)));
    return pointer == 0 ? "(nil)" : fmt::format("0x{:x}", pointer);
}

Integer Evaluator::integerOf(const Expression& expression) const
{
    const auto operand = [&](std::size_t index) { return integerOf(expression.operands[index]); };
    const Integer type = expression.value;
    switch (expression.kind) {
    case Kind::Field:
        return Integer::of(m_record.bits(*expression.field), expression.field->size, expression.field->isSigned);
    case Kind::Element: {
        const std::string_view array = m_record.data(*expression.field);
        const std::uint64_t index = operand(0).bits;
        if (index >= array.size() / type.size)
            return type;
        const std::uint64_t bits = loadNumber(array.data() + index * type.size, type.size, m_record.isBigEndian);
        return Integer::of(bits, type.size, type.isSigned);
    }
    case Kind::Cast:
        return Integer::of(operand(0).bits, type.size, type.isSigned);
    case Kind::Unary:
        return applyUnary(expression.text, operand(0));
    case Kind::Binary:
        return applyBinary(expression.text, operand(0), operand(1));
    case Kind::Conditional:
        return operand(operand(0).bits != 0 ? 1 : 2);
    case Kind::Length:
        return {m_record.data(*expression.field).size()};
    default:
        return expression.value;
    }
}

std::string Evaluator::textOf(const Expression& expression) const
{
    switch (expression.kind) {
    case Kind::String:
        return expression.text;
    case Kind::Conditional:
        return textOf(expression.operands[integerOf(expression.operands[0]).bits != 0 ? 1 : 2]);
    case Kind::Symbolic:
        return symbolText(expression);
    case Kind::Flags:
        return flagsText(expression);
    case Kind::HexDump:
    case Kind::ArrayDump:
        return dumpText(expression);
    case Kind::Bitmask:
        return m_printer.mask(*expression.field, m_record);
    default:
        break;
    }
    if (expression.isText())
        return std::string(m_record.text(*expression.field));

    // What is left is a pointer to one of the kernel's own strings.
    const std::uint64_t pointer = longOf(expression);
    if (const auto text = m_printer.constantString(pointer, m_record))
        return std::string(*text);
    return pointer == 0 ? "(null)" : fmt::format("0x{:x}", pointer);
}

std::uint64_t Evaluator::longOf(const Expression& expression) const
{
    const Integer number = integerOf(expression);
    return extendBits(number.bits, std::max<std::size_t>(number.size, m_printer.longSize()), false);
}

std::string Evaluator::symbolText(const Expression& table) const
{
    // A negative key is as wide as the value that it is held against.
    const Integer value = integerOf(table.operands.front());
    const std::size_t size = std::max<std::size_t>(4, value.size);
    for (const Expression::Symbol& symbol : table.symbols) {
        if (extendBits(symbol.value, size, false) == extendBits(value.bits, size, false))
            return symbol.name;
    }
    return fmt::format("0x{:x}", longOf(table.operands.front()));
}

std::string Evaluator::flagsText(const Expression& table) const
{
    std::uint64_t unnamed = longOf(table.operands.front());
    std::vector<std::string> names;
    for (const auto& [mask, name] : table.symbols) {
        if (mask == 0 || (unnamed & mask) != mask)
            continue;
        names.push_back(name);
        unnamed &= ~mask;
    }
    if (unnamed != 0)
        names.push_back(fmt::format("0x{:x}", unnamed));
    return fmt::format("{}", fmt::join(names, table.text));
}

std::string Evaluator::dumpText(const Expression& dump) const
{
    const std::string_view bytes = m_record.data(*dump.field);
    const std::size_t size = std::clamp<std::uint64_t>(integerOf(dump.operands[1]).bits, 1, 8);
    const std::size_t count = std::min<std::uint64_t>(integerOf(dump.operands[0]).bits, bytes.size() / size);
    if (dump.kind == Kind::HexDump)
        return hexDump(bytes.substr(0, count), dump.text);

    std::vector<std::uint64_t> elements;
    for (std::size_t index = 0; index < count; ++index)
        elements.push_back(loadNumber(bytes.data() + index * size, size, m_record.isBigEndian));
    return fmt::format("{{{:#x}}}", fmt::join(elements, ","));
}

} // namespace tickscope::tracedat
