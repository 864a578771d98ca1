#include "firmware/sof/report.h"

#include "base/text.h"
#include "export/escaping.h"
#include "export/tableformats.h"
#include "firmware/sof/columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <utility>

namespace tickscope {

namespace {

/// pandas prints a missing value as NaN, even in a column of texts.
std::string orNan(const std::string& cell)
{
    return cell.empty() ? "NaN" : printable(cell);
}

/// Includes the space that parts a column from the one before.
std::string rightAligned(const std::string& text, std::size_t width)
{
    return std::string(width + 1 - codePointCount(text), ' ') + text;
}

} // namespace

SofReport::SofReport(const Table& table, bool hasNames)
    : m_rowCount(table.rowCount())
{
    const auto add = [&](std::string heading, const TableColumn& source) {
        const std::size_t index = table.indexOf(source);
        ReportColumn& column = m_columns.emplace_back(ReportColumn{std::move(heading), source.unit == Unit::Text});
        for (std::size_t row = 0; row < m_rowCount; ++row)
            column.cells.push_back(table.exactText(table.row(row)[index], index));
    };

    add("COMP_ID", sof::column::id);
    if (hasNames)
        add("COMP_NAME", sof::column::name);
    add("CPU_AVG(MIN)", sof::column::leastAverage);
    add("CPU_AVG(AVG)", sof::column::meanAverage);
    add("CPU_AVG(MAX)", sof::column::greatestAverage);
    add("CPU_PEAK(MIN)", sof::column::leastPeak);
    add("CPU_PEAK(AVG)", sof::column::meanPeak);
    add("CPU_PEAK(MAX)", sof::column::greatestPeak);
    add("PEAK(MAX)/AVG(AVG)", sof::column::peakRatio);
    add("MODULE_CPC", sof::column::cyclesPerChunk);
}

/// pandas puts a space before each cell of a column of texts, and before the heading of a column of numbers.
std::size_t SofReport::ReportColumn::printedWidth() const
{
    const std::size_t headingIndent = isText ? 0 : 1;
    const std::size_t cellIndent = isText ? 1 : 0;

    std::size_t width = headingIndent + heading.size();
    for (const std::string& cell : cells)
        width = std::max(width, cellIndent + codePointCount(orNan(cell)));
    return width;
}

std::string SofReport::block(std::size_t begin, std::size_t end, const std::vector<std::size_t>& widths) const
{
    // If another block follows, the headings end in a backslash, and the rows have a space under it.
    const bool isContinued = end < m_columns.size();
    const std::string_view headingsEnd = isContinued ? "  \\\n" : "  \n";
    const std::string_view rowEnd = isContinued ? "   \n" : "  \n";

    std::string text(rowNumberWidth(), ' ');
    for (std::size_t column = begin; column < end; ++column)
        text += rightAligned(m_columns[column].heading, widths[column]);
    text += headingsEnd;

    for (std::size_t row = 0; row < m_rowCount; ++row) {
        text += fmt::format("{:<{}}", row, rowNumberWidth());
        for (std::size_t column = begin; column < end; ++column)
            text += rightAligned(orNan(m_columns[column].cells[row]), widths[column]);
        text += rowEnd;
    }

    if (isContinued)
        text += '\n';
    return text;
}

std::string SofReport::text() const
{
    std::vector<std::string_view> headings;
    std::vector<std::size_t> widths;
    for (const ReportColumn& column : m_columns) {
        headings.push_back(column.heading);
        widths.push_back(column.printedWidth());
    }
    if (m_rowCount == 0)
        return fmt::format("Empty DataFrame\nColumns: [{}]\nIndex: []\n", fmt::join(headings, ", "));

    // The row numbers and the space after them begin every block.
    constexpr std::size_t lineWidth = 80;
    const std::size_t roomForColumns = lineWidth - rowNumberWidth() - 1;

    std::string text;
    std::size_t blockBegin = 0;
    std::size_t blockWidth = 0;
    for (std::size_t column = 0; column < widths.size(); ++column) {
        // Every column but the last must leave room for the backslash that would continue the block.
        const bool isLast = column + 1 == widths.size();
        const std::size_t margin = isLast ? 1 : 2;
        const std::size_t widthWithSpace = widths[column] + 1;
        const bool fits = blockWidth + widthWithSpace + margin <= roomForColumns;
        if (column > 0 && !fits) {
            text += block(blockBegin, column, widths);
            blockBegin = column;
            blockWidth = 0;
        }
        blockWidth += widthWithSpace;
    }
    return text + block(blockBegin, widths.size(), widths);
}

std::string SofReport::csv() const
{
    std::vector<std::string> fields;
    for (const ReportColumn& column : m_columns)
        fields.push_back(column.heading);
    std::string text = fmt::format("{}\n", fmt::join(fields, ","));

    for (std::size_t row = 0; row < m_rowCount; ++row) {
        fields.clear();
        for (const ReportColumn& column : m_columns)
            fields.push_back(csvText(column.cells[row]));
        text += fmt::format("{}\n", fmt::join(fields, ","));
    }
    return text;
}

std::string SofReport::html() const
{
    std::string text = "<table border=\"1\" class=\"dataframe\">\n  <thead>\n    <tr style=\"text-align: right;\">\n";
    for (const ReportColumn& column : m_columns)
        text += fmt::format("      <th>{}</th>\n", column.heading);
    text += "    </tr>\n  </thead>\n  <tbody>\n";

    for (std::size_t row = 0; row < m_rowCount; ++row) {
        text += "    <tr>\n";
        for (const ReportColumn& column : m_columns)
            text += fmt::format("      <td>{}</td>\n", abridgedMarkup(orNan(column.cells[row])));
        text += "    </tr>\n";
    }

    return text + "  </tbody>\n</table>";
}

} // namespace tickscope
