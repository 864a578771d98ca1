#include "firmware/sof/report.h"

#include "base/text.h"
#include "export/tableformats.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace tickscope {

namespace {

std::string orNan(const std::string& cell)
{
    return cell.empty() ? "NaN" : printable(cell);
}

std::string rightAligned(const std::string& text, std::size_t width)
{
    return std::string(width + 1 - codePointCount(text), ' ') + text;
}

} // namespace

SofReport::SofReport(const Table& table, bool hasNames)
    : m_rows(table.rowCount())
{
    constexpr std::array<std::pair<std::string_view, std::size_t>, 10> sources{{{"COMP_ID", 0},
                                                                                {"COMP_NAME", 1},
                                                                                {"CPU_AVG(MIN)", 5},
                                                                                {"CPU_AVG(AVG)", 6},
                                                                                {"CPU_AVG(MAX)", 7},
                                                                                {"CPU_PEAK(MIN)", 8},
                                                                                {"CPU_PEAK(AVG)", 9},
                                                                                {"CPU_PEAK(MAX)", 10},
                                                                                {"PEAK(MAX)/AVG(AVG)", 11},
                                                                                {"MODULE_CPC", 12}}};
    for (const auto& [heading, source] : sources) {
        if (source == 1 && !hasNames)
            continue;
        ReportColumn& column = m_columns.emplace_back(ReportColumn{std::string(heading), source <= 1});
        for (std::size_t row = 0; row < m_rows; ++row)
            column.cells.push_back(table.exactText(table.row(row)[source], source));
    }
}

std::string SofReport::block(std::size_t first, std::size_t last, const std::vector<std::size_t>& widths) const
{
    const bool isLast = last == m_columns.size();
    std::string text(numberWidth(), ' ');
    for (std::size_t column = first; column < last; ++column)
        text += rightAligned(m_columns[column].heading, widths[column]);
    text += isLast ? "  \n" : "  \\\n";
    for (std::size_t row = 0; row < m_rows; ++row) {
        text += fmt::format("{:<{}}", row, numberWidth());
        for (std::size_t column = first; column < last; ++column)
            text += rightAligned(orNan(m_columns[column].cells[row]), widths[column]);
        text += isLast ? "  \n" : "   \n";
    }

    return isLast ? text : text + '\n';
}

std::string SofReport::text() const
{
    constexpr std::size_t lineWidth = 79;
    std::vector<std::string_view> headings;
    std::vector<std::size_t> widths;
    for (const ReportColumn& column : m_columns) {
        headings.push_back(column.heading);
        widths.push_back(column.heading.size() + (column.isText ? 0 : 1));
        for (const std::string& cell : column.cells)
            widths.back() = std::max(widths.back(), codePointCount(orNan(cell)) + (column.isText ? 1 : 0));
    }

    if (m_rows == 0)
        return fmt::format("Empty DataFrame\nColumns: [{}]\nIndex: []\n", fmt::join(headings, ", "));
    std::string text;
    std::size_t first = 0;
    std::size_t sum = 0;
    for (std::size_t column = 0; column < widths.size(); ++column) {
        sum += widths[column] + 1;
        if (column > 0 && sum + (column + 1 == widths.size() ? 1 : 2) > lineWidth - numberWidth()) {
            text += block(std::exchange(first, column), column, widths);
            sum = widths[column] + 1;
        }
    }
    return text + block(first, widths.size(), widths);
}

std::string SofReport::csv() const
{
    std::string text;
    for (std::size_t line = 0; line <= m_rows; ++line) {
        for (const ReportColumn& column : m_columns)
            text += (line == 0 ? column.heading : csvText(column.cells[line - 1]))
                  + (&column == &m_columns.back() ? '\n' : ',');
    }

    return text;
}

std::string SofReport::html() const
{
    std::string text = "<table border=\"1\" class=\"dataframe\">\n  <thead>\n    <tr style=\"text-align: right;\">\n";
    for (const ReportColumn& column : m_columns)
        text += fmt::format("      <th>{}</th>\n", column.heading);
    text += "    </tr>\n  </thead>\n  <tbody>\n";
    for (std::size_t row = 0; row < m_rows; ++row) {
        text += "    <tr>\n";
        for (const ReportColumn& column : m_columns)
            text += fmt::format("      <td>{}</td>\n", markupText(orNan(column.cells[row])));
        text += "    </tr>\n";
    }

    return text + "  </tbody>\n</table>";
}

} // namespace tickscope
