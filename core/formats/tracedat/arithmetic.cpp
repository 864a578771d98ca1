#include "base/time.h"
#include "formats/tracedat/conversion.h"
#include "formats/tracedat/expression.h"

#include <algorithm>

namespace tickscope::tracedat {

namespace {

Integer truthOf(bool holds)
{
    return {holds ? 1U : 0U};
}

/// Anything smaller than an int becomes one.
Integer promoted(Integer number)
{
    return number.size < 4 ? Integer{number.bits} : number;
}

Wide valueOf(Integer number)
{
    return number.isSigned ? Wide(std::int64_t(number.bits)) : Wide(number.bits);
}

std::optional<bool> compare(std::string_view operation, Wide left, Wide right)
{
    if (operation == "==")
        return left == right;
    if (operation == "!=")
        return left != right;
    if (operation == "<")
        return left < right;
    if (operation == "<=")
        return left <= right;
    if (operation == ">")
        return left > right;
    if (operation == ">=")
        return left >= right;
    return std::nullopt;
}

std::uint64_t shift(std::string_view operation, Integer left, std::uint64_t places)
{
    if (places >= 64)
        return 0;
    return operation == "<<" ? left.bits << places : std::uint64_t(valueOf(left) >> places);
}

/// The operands have one type.
std::uint64_t calculate(char operation, Integer left, Integer right)
{
    switch (operation) {
    case '+':
        return left.bits + right.bits;
    case '-':
        return left.bits - right.bits;
    case '*':
        return left.bits * right.bits;
    case '/':
        return right.bits == 0 ? 0 : std::uint64_t(valueOf(left) / valueOf(right));
    case '%':
        return right.bits == 0 ? 0 : std::uint64_t(valueOf(left) % valueOf(right));
    case '&':
        return left.bits & right.bits;
    case '|':
        return left.bits | right.bits;
    default:
        return left.bits ^ right.bits;
    }
}

} // namespace

Integer Integer::of(std::uint64_t bits, std::size_t size, bool isSigned)
{
    return {extendBits(bits, size, isSigned), std::uint8_t(size), isSigned};
}

Integer applyUnary(std::string_view operation, Integer operand)
{
    operand = promoted(operand);
    if (operation == "!")
        return truthOf(operand.bits == 0);
    if (operation == "+")
        return operand;
    return Integer::of(operation == "~" ? ~operand.bits : 0 - operand.bits, operand.size, operand.isSigned);
}

Integer applyBinary(std::string_view operation, Integer left, Integer right)
{
    if (operation == "&&")
        return truthOf(left.bits != 0 && right.bits != 0);
    if (operation == "||")
        return truthOf(left.bits != 0 || right.bits != 0);

    left = promoted(left);
    right = promoted(right);
    if (operation == "<<" || operation == ">>")
        return Integer::of(shift(operation, left, right.bits), left.size, left.isSigned);

    // The larger type wins, and of two of one size, the unsigned.
    const std::size_t size = std::max(left.size, right.size);
    const bool isSigned = (left.isSigned || left.size < size) && (right.isSigned || right.size < size);
    left = Integer::of(left.bits, size, isSigned);
    right = Integer::of(right.bits, size, isSigned);
    if (const auto holds = compare(operation, valueOf(left), valueOf(right)))
        return truthOf(*holds);
    return Integer::of(calculate(operation.front(), left, right), size, isSigned);
}

} // namespace tickscope::tracedat
