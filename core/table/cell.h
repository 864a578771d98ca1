#pragma once

#include "base/time.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace tickscope {

/// An Address is a thread's id that people read in hex.
enum class Unit : std::uint8_t { Text, Id, Address, Count, Duration, Timestamp, Percent, Real, Kilohertz };

/// Empty, a whole number, a real or a text; any column may hold a text, such as "unknown".
/// In a Duration or Timestamp column, a whole number is nanoseconds, and a real is in the column's own unit.
using Cell = std::variant<std::monostate, std::int64_t, double, std::string>;
using Cells = std::vector<Cell>;

template <typename Number>
Cell integerCell(Number number)
{
    return std::int64_t(number);
}

/// Empty if the number is unset.
template <typename Number>
Cell integerCell(std::optional<Number> number)
{
    return number ? integerCell(*number) : Cell();
}

inline Cell textCell(std::string_view text)
{
    return std::string(text);
}

inline Cell percentOf(Nanos part, Nanos all)
{
    return all > 0 ? Cell(100.0 * double(part) / double(all)) : Cell();
}

inline bool isEmpty(const Cell& cell)
{
    return std::holds_alternative<std::monostate>(cell);
}

/// A cell that is no number adds nothing.
Cell sumOf(const Cell& a, const Cell& b);

/// How the cells of one column are written out.
struct CellFormat {
    Unit unit = Unit::Text;
    TimeUnit timeUnit = TimeUnit::Nanoseconds;

    /// As files have it: "1500.000".
    std::string exactText(const Cell& cell) const;

    /// For people: "1.500 ms".
    std::string readableText(const Cell& cell) const;

    /// In the unit of the column's heading. Unset for an empty cell or a text.
    std::optional<double> number(const Cell& cell) const;

    /// The number that exactText() shows.
    std::optional<double> printedNumber(const Cell& cell) const;
};

/// To the three decimals that files have.
double roundedAsPrinted(double value);

} // namespace tickscope
