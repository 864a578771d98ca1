#include "table/table.h"

#include <algorithm>

namespace tickscope {

namespace {

/// "stime_us" as "stime".
std::string withoutUnit(const std::string& name)
{
    return name.substr(0, name.rfind('_'));
}

} // namespace

std::optional<std::size_t> Table::find(const TableColumn& column) const
{
    const auto found = std::ranges::find(columns, column.name, &TableColumn::name);
    if (found == columns.end())
        return std::nullopt;
    return std::size_t(found - columns.begin());
}

std::optional<std::size_t> Table::findHeading(std::string_view wanted) const
{
    for (std::size_t column = 0; column < columns.size(); ++column) {
        if (heading(column) == wanted)
            return column;
    }
    return std::nullopt;
}

void Table::leadWith(const TableColumns& leading)
{
    layout.leadingColumns.clear();
    for (const TableColumn& column : leading) {
        if (const auto index = find(column))
            layout.leadingColumns.push_back(*index);
    }
}

std::string Table::readableHeading(std::size_t column) const
{
    constexpr std::string_view percentSuffix = "pct";
    std::string text = columns[column].name;
    if (columns[column].isTime()) {
        // "scope1_us" must not read the same as the "scope1" beside it.
        text = withoutUnit(text);
        if (findHeading(text))
            text += " time";
    } else if (text.ends_with(percentSuffix)) {
        text.replace(text.size() - percentSuffix.size(), percentSuffix.size(), "%");
    } else if (columns[column].unit == Unit::Kilohertz) {
        text = "frequency";
    }
    std::ranges::replace(text, '_', ' ');
    return text;
}

std::string Table::readableText(std::size_t row, std::size_t column, const Cell& cell) const
{
    if (auto text = rows->readableText(row, column))
        return std::move(*text);
    return formatOf(column).readableText(cell);
}

} // namespace tickscope
