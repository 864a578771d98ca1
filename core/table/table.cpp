#include "table/table.h"

#include <algorithm>

namespace tickscope {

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

std::string Table::readableText(std::size_t row, std::size_t column, const Cell& cell) const
{
    if (auto text = rows->readableText(row, column))
        return std::move(*text);
    if (columns[column].isNoneAtZero && cell == integerCell(0))
        return {};
    return formatOf(column).readableText(cell);
}

std::vector<std::string> Table::readableRow(std::size_t row) const
{
    const Cells cells = this->row(row);
    std::vector<std::string> texts;
    for (std::size_t column = 0; column < cells.size(); ++column)
        texts.push_back(readableText(row, column, cells[column]));
    return texts;
}

std::string whyEmpty(const Table& table)
{
    if (!table.note.empty())
        return table.note;
    return table.range ? "No such thing begins in this range." : "The trace has none.";
}

} // namespace tickscope
