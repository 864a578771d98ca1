#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// The kernel's printf, which both trace_printk and an event's `print fmt` follow.
namespace tickscope::tracedat {

/// One "%-8.3lx", with the text before it.
struct Conversion {
    std::string before;

    /// 0 for the last of a format, which is only text.
    char letter = 0;

    /// What follows the "p" of a pointer: "S", "I4".
    std::string pointerKind;
    std::string flags;
    std::int64_t width = 0;
    std::optional<std::int64_t> precision;

    /// Whether each is "*", and so the next argument.
    bool takesWidth = false;
    bool takesPrecision = false;

    /// Of a whole number, in bytes.
    std::size_t size = 4;

    bool isOfInteger() const;
};

/// A width and a precision, once the arguments have given theirs.
struct Layout {
    std::int64_t width = 0;
    std::optional<std::int64_t> precision;
};

/// The result always ends in a conversion with no letter.
std::vector<Conversion> parsePrintf(std::string_view format, std::size_t longSize);

/// The low `size` bytes, with their sign if they have one.
std::uint64_t extendBits(std::uint64_t bits, std::size_t size, bool isSigned);

std::string printInteger(const Conversion& conversion, Layout layout, std::uint64_t bits);
std::string printString(const Conversion& conversion, Layout layout, std::string_view text);

/// "%pe": "-EINVAL" for a pointer that holds an error.
std::string printError(std::int64_t pointer);

/// Whether that kind of %p prints what the pointer leads to, and printPointee() knows how.
bool printsPointee(std::string_view kind);

/// Addresses of networks and hardware, UUIDs and hex dumps.
std::string printPointee(const Conversion& conversion, Layout layout, std::string_view bytes);

/// "0a 1b".
std::string hexDump(std::string_view bytes, std::string_view separator);

} // namespace tickscope::tracedat
