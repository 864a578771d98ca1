#include "table/cell.h"

#include "base/text.h"
#include "model/kernel/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tickscope {

namespace {

constexpr int decimalsOfReal = 3;

/// How many decimals make a nanosecond in the column's unit. Unset if its whole numbers are not nanoseconds.
std::optional<int> decimalsOfNanosecond(const CellFormat& format)
{
    if (format.timeUnit == TimeUnit::Ticks)
        return std::nullopt;
    if (format.unit == Unit::Duration)
        return 3;
    if (format.unit == Unit::Timestamp)
        return 9;
    return std::nullopt;
}

/// `nanosInUnit` is for a real, as a whole number is nanoseconds already.
Nanos nanosOf(const Cell& number, double nanosInUnit)
{
    if (const auto* nanos = std::get_if<std::int64_t>(&number))
        return *nanos;
    return std::llround(std::clamp(std::get<double>(number) * nanosInUnit, -9e18, 9e18));
}

std::string readablePercent(double percent)
{
    const bool wouldRoundToZero = percent > 0 && percent < 0.005;
    return wouldRoundToZero ? "<0.01 %" : fmt::format("{:.2f} %", percent);
}

} // namespace

Cell sumOf(const Cell& a, const Cell& b)
{
    if (a.index() != b.index()) {
        const bool isNumber = std::holds_alternative<std::int64_t>(b) || std::holds_alternative<double>(b);
        return isNumber ? b : a;
    }
    if (const auto* integer = std::get_if<std::int64_t>(&a))
        return saturatingSum(*integer, std::get<std::int64_t>(b));
    if (const auto* real = std::get_if<double>(&a))
        return *real + std::get<double>(b);
    return a;
}

std::string CellFormat::exactText(const Cell& cell) const
{
    if (const auto* text = std::get_if<std::string>(&cell))
        return *text;
    if (const auto* real = std::get_if<double>(&cell))
        return fmt::format("{:.{}f}", *real, unit == Unit::Timestamp ? 9 : decimalsOfReal);

    const auto* integer = std::get_if<std::int64_t>(&cell);
    if (!integer)
        return {};
    if (unit == Unit::Address)
        return std::to_string(std::uint64_t(*integer));
    const auto decimals = decimalsOfNanosecond(*this);
    return decimals ? formatScaled(*integer, *decimals) : std::to_string(*integer);
}

std::string CellFormat::readableText(const Cell& cell) const
{
    const auto value = number(cell);
    if (!value)
        return printable(exactText(cell));

    const auto* integer = std::get_if<std::int64_t>(&cell);
    switch (unit) {
    case Unit::Duration:
        return formatDuration(nanosOf(cell, timeUnit == TimeUnit::Ticks ? 1 : 1e3), timeUnit);
    case Unit::Timestamp:
        return formatTime(nanosOf(cell, 1e9), timeUnit);
    case Unit::Address:
        return integer ? kernel::addressText(std::uint64_t(*integer)) : exactText(cell);
    case Unit::Percent:
        return readablePercent(*value);
    case Unit::Kilohertz:
        return formatValue(*value, ValueUnit::Kilohertz);
    case Unit::Count:
        return integer ? groupDigits(*integer) : exactText(cell);
    default:
        return exactText(cell);
    }
}

std::optional<double> CellFormat::number(const Cell& cell) const
{
    if (const auto* real = std::get_if<double>(&cell))
        return *real;
    const auto* integer = std::get_if<std::int64_t>(&cell);
    if (!integer)
        return std::nullopt;

    if (!decimalsOfNanosecond(*this))
        return double(*integer);
    return double(*integer) / (unit == Unit::Duration ? 1e3 : 1e9);
}

std::optional<double> CellFormat::printedNumber(const Cell& cell) const
{
    constexpr std::int64_t largestExact = std::int64_t{1} << 53;
    const auto value = number(cell);
    if (!value || !std::isfinite(*value))
        return value;

    const auto* integer = std::get_if<std::int64_t>(&cell);
    if (integer && *integer >= 0 && *integer <= largestExact)
        return value;
    return integer || unit == Unit::Timestamp ? parseReal(exactText(cell)) : roundedAsPrinted(*value);
}

double roundedAsPrinted(double value)
{
    // Printing is slow, and is needed only where the product's own rounding could decide which way it goes.
    const double thousandths = value * 1000;
    const double rounded = std::rint(thousandths);
    if (std::abs(thousandths) < 1e12 && std::abs(thousandths - rounded) < 0.499)
        return rounded / 1000;
    return parseReal(fmt::format("{:.{}f}", value, decimalsOfReal)).value_or(value);
}

} // namespace tickscope
