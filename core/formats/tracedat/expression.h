#pragma once

#include "formats/tracedat/eventformat.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// The C expressions that a `print fmt` has as its arguments.
namespace tickscope::tracedat {

/// A whole number with its C type.
struct Integer {
    /// Extended to 64 bits as its type asks.
    std::uint64_t bits = 0;
    std::uint8_t size = 4;
    bool isSigned = true;

    static Integer of(std::uint64_t bits, std::size_t size, bool isSigned);
};

struct Expression {
    enum class Kind : std::uint8_t {
        /// A name that only the kernel knows, such as an enum's or a function's, or anything made of one.
        Unknown,
        Constant,
        String,
        Field,
        /// Of an array, at its operand.
        Element,
        /// To the type of `value`.
        Cast,
        /// These two have their operator as `text`.
        Unary,
        Binary,
        Conditional,
        /// __print_symbolic, and __print_flags with its separator as `text`.
        Symbolic,
        Flags,
        /// __print_hex and __print_hex_str, with the separator as `text`.
        HexDump,
        /// __print_array: of a field, a count and an element's size.
        ArrayDump,
        Bitmask,
        /// Of a dynamic array, in bytes.
        Length,
    };

    struct Symbol {
        std::uint64_t value;
        std::string name;
    };

    Kind kind = Kind::Unknown;
    Integer value;
    std::string text;

    /// Points into the EventFormat.
    const Field* field = nullptr;
    std::vector<Expression> operands;
    std::vector<Symbol> symbols;

    /// How many levels it has, which bounds the stack that evaluating it takes.
    std::size_t height = 1;

    /// Whether it gives a text, and no number.
    bool isText() const;
};

/// The expressions of a `print fmt`, of which the first is the format. Unset if it is no C, or is nested deeper than
/// limits::printFormatDepth.
std::optional<std::vector<Expression>> parseArguments(std::string_view text, const EventFormat& format,
                                                      std::size_t longSize);

Integer applyUnary(std::string_view operation, Integer operand);

/// A division by zero, and a shift by more than there are bits, give 0.
Integer applyBinary(std::string_view operation, Integer left, Integer right);

} // namespace tickscope::tracedat
