#include "table/table.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tickscope {

std::vector<TableColumn> joined(std::vector<TableColumn> columns, const std::vector<TableColumn>& more)
{
    columns.insert(columns.end(), more.begin(), more.end());
    return columns;
}

Cell sumOf(const Cell& a, const Cell& b)
{
    if (a.index() != b.index())
        return std::holds_alternative<std::int64_t>(b) || std::holds_alternative<double>(b) ? b : a;
    if (const auto* number = std::get_if<std::int64_t>(&a))
        return saturatingSum(*number, std::get<std::int64_t>(b));
    const auto* real = std::get_if<double>(&a);
    return real ? Cell(*real + std::get<double>(b)) : a;
}

void Table::setRows(std::vector<Cells> rows)
{
    setItems(std::move(rows), [](const Cells& cells) { return cells; });
}

void Table::setLinks(std::vector<Link> links)
{
    link = [links = std::move(links)](std::size_t index) { return links[index]; };
}

std::string Table::heading(std::size_t column) const
{
    const auto& [heading, unit, role] = columns[column];
    if (timeUnit == TimeUnit::Ticks && (unit == Unit::Duration || unit == Unit::Timestamp))
        return heading.substr(0, heading.rfind('_')) + "_ticks";
    return heading;
}

std::string Table::readableHeading(std::size_t column) const
{
    std::string text = columns[column].name;
    const Unit unit = columns[column].unit;
    if (unit == Unit::Duration || unit == Unit::Timestamp)
        text = text.substr(0, text.rfind('_')) + (findColumn(text.substr(0, text.rfind('_'))) ? " time" : "");
    else if (text.ends_with("pct"))
        text.replace(text.size() - 3, 3, "%");
    else if (text == "khz")
        text = "frequency";
    std::ranges::replace(text, '_', ' ');
    return text;
}

std::optional<std::size_t> Table::findColumn(std::string_view wanted) const
{
    for (std::size_t column = 0; column < columns.size(); ++column) {
        if (heading(column) == wanted)
            return column;
    }
    return std::nullopt;
}

std::string Table::exactText(const Cell& cell, std::size_t column) const
{
    const Unit unit = columns[column].unit;
    if (const auto* text = std::get_if<std::string>(&cell))
        return *text;
    if (const auto* real = std::get_if<double>(&cell))
        return fmt::format("{:.{}f}", *real, unit == Unit::Timestamp ? 9 : 3);
    const auto* number = std::get_if<std::int64_t>(&cell);
    if (!number)
        return {};
    if (timeUnit == TimeUnit::Nanoseconds && (unit == Unit::Duration || unit == Unit::Timestamp))
        return formatScaled(*number, unit == Unit::Duration ? 3 : 9);
    return std::to_string(*number);
}

std::string Table::readableText(const Cell& cell, std::size_t column) const
{
    const auto* real = std::get_if<double>(&cell);
    const auto* number = std::get_if<std::int64_t>(&cell);
    if (!real && !number)
        return printable(exactText(cell, column));
    const auto nanos = [&](double scale) {
        return number ? *number : std::llround(std::clamp(*real * scale, -9e18, 9e18));
    };
    switch (columns[column].unit) {
    case Unit::Duration:
        return formatDuration(nanos(timeUnit == TimeUnit::Ticks ? 1 : 1e3), timeUnit);
    case Unit::Timestamp:
        return formatTime(nanos(1e9), timeUnit);
    case Unit::Percent: {
        const double percent = real ? *real : double(*number);
        return percent > 0 && percent < 0.005 ? "<0.01 %" : fmt::format("{:.2f} %", percent);
    }
    case Unit::Count:
        return number ? groupDigits(*number) : exactText(cell, column);
    default:
        return exactText(cell, column);
    }
}

std::string Table::readableText(const Cells& cells, std::size_t column) const
{
    auto special = readable ? readable(cells, column) : std::nullopt;
    return special ? std::move(*special) : readableText(cells[column], column);
}

std::optional<double> Table::number(const Cell& cell, std::size_t column) const
{
    if (const auto* real = std::get_if<double>(&cell))
        return *real;
    const auto* number = std::get_if<std::int64_t>(&cell);
    if (!number)
        return std::nullopt;
    const Unit unit = timeUnit == TimeUnit::Ticks ? Unit::Count : columns[column].unit;
    return double(*number) / (unit == Unit::Duration ? 1e3 : unit == Unit::Timestamp ? 1e9 : 1);
}

} // namespace tickscope
