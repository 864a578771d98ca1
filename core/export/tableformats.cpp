#include "export/tableformats.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <variant>

namespace tickscope {

namespace {

std::string csvCell(const Table& table, const Cell& cell, std::size_t column, char separator)
{
    const auto* text = std::get_if<std::string>(&cell);
    return text ? csvText(*text, separator) : table.exactText(cell, column);
}

std::string jsonCell(const Table& table, const Cell& cell, std::size_t column)
{
    if (isEmpty(cell))
        return "null";

    // JSON has no number for infinity or NaN, so they are written as texts.
    const auto* real = std::get_if<double>(&cell);
    const bool isNotFinite = real && !std::isfinite(*real);
    if (std::holds_alternative<std::string>(cell) || isNotFinite)
        return jsonString(table.exactText(cell, column));
    return table.exactText(cell, column);
}

void writeJsonObject(const Table& table, Output& output)
{
    output.write(fmt::format("{{\"table\": {},", jsonString(table.name)));
    if (table.range && table.timeUnit == TimeUnit::Nanoseconds) {
        constexpr int nanosecondDecimals = 9;
        const std::string from = formatScaled(table.range->begin, nanosecondDecimals);
        const std::string to = formatScaled(table.range->end, nanosecondDecimals);
        output.write(fmt::format(R"( "from_s": {}, "to_s": {},)", from, to));
    }
    if (!table.caveat.empty())
        output.write(fmt::format(" \"caveat\": {},", jsonString(table.caveat)));

    output.write(" \"rows\": [");
    for (std::size_t row = 0; row < table.rowCount(); ++row) {
        const Cells cells = table.row(row);
        std::string line = row == 0 ? "\n  {" : ",\n  {";
        for (std::size_t column = 0; column < cells.size(); ++column) {
            if (column > 0)
                line += ", ";
            line += fmt::format("{}: {}", jsonString(table.heading(column)), jsonCell(table, cells[column], column));
        }
        output.write(line + '}');
    }
    output.write("\n]}");
}

std::vector<std::string> headingsOf(const Table& table)
{
    std::vector<std::string> headings;
    for (std::size_t column = 0; column < table.columns.size(); ++column)
        headings.push_back(printable(table.heading(column)));
    return headings;
}

std::vector<std::string> printableCells(const Table& table, std::size_t row)
{
    const Cells cells = table.row(row);
    std::vector<std::string> texts;
    for (std::size_t column = 0; column < table.columns.size(); ++column)
        texts.push_back(printable(table.exactText(cells[column], column)));
    return texts;
}

void widenToFit(std::vector<std::size_t>& widths, const std::vector<std::string>& texts)
{
    // One very long name must not push every other row's numbers off the screen.
    constexpr std::size_t widest = 72;
    for (std::size_t column = 0; column < texts.size(); ++column) {
        const std::size_t wanted = std::min(widest, codePointCount(texts[column]));
        widths[column] = std::max(widths[column], wanted);
    }
}

/// Texts are aligned to the left, and numbers to the right.
void writeAlignedLine(const TableColumns& columns, const std::vector<std::size_t>& widths,
                      const std::vector<std::string>& texts, Output& output)
{
    std::string line;
    for (std::size_t column = 0; column < texts.size(); ++column) {
        const std::string& text = texts[column];
        const std::size_t filled = std::min(widths[column], codePointCount(text));
        const std::string padding(widths[column] - filled, ' ');
        line += columns[column].unit == Unit::Text ? text + padding : padding + text;
        line += "  ";
    }
    output.write(trimmedEnd(line));
    output.write("\n");
}

} // namespace

void writeCsv(const Table& table, Output& output, const CsvOptions& options, const Progress& progress)
{
    const RowOrder rows = options.rows;
    const char separator = options.separator;
    std::string line;
    const auto writeLine = [&](const auto& fieldOf) {
        line.clear();
        for (std::size_t column = 0; column < table.columns.size(); ++column)
            line.append(fieldOf(column)).push_back(separator);
        line.back() = '\n';
        output.write(line);
    };

    if (options.hasHeadings)
        writeLine([&](std::size_t column) { return csvText(table.heading(column), separator); });
    const std::size_t rowCount = rows ? rows->size() : table.rowCount();
    for (std::size_t i = 0; i < rowCount; ++i) {
        progress.throwIfCancelled();
        const Cells cells = table.row(rows ? (*rows)[i] : i);
        writeLine([&](std::size_t column) { return csvCell(table, cells[column], column, separator); });
    }
}

void writeText(const Table& table, Output& output)
{
    std::vector<std::size_t> widths;
    writeTextPart(table, widths, output);
}

void writeTextSummary(const Table& table, Output& output)
{
    constexpr std::size_t mostRows = 100;
    std::vector<Cells> rows;
    for (std::size_t row = 0; row < std::min(table.rowCount(), mostRows); ++row) {
        for (Cell& cell : rows.emplace_back(table.row(row))) {
            if (auto* text = std::get_if<std::string>(&cell))
                *text = abridged(*text);
        }
    }

    Table first = table;
    first.setRows(std::move(rows));
    writeText(first, output);
    if (table.rowCount() > mostRows) {
        output.write(fmt::format("... the first {} of {} rows; --table {} has them all\n", mostRows,
                                 groupDigits(std::int64_t(table.rowCount())), table.name));
    }
}

void writeFolded(const Table& table, Output& output, const Progress& progress)
{
    for (std::size_t row = 0; row < table.rowCount(); ++row) {
        progress.throwIfCancelled();
        const Cells cells = table.row(row);
        output.write(fmt::format("{} {}\n", printable(table.exactText(cells[0], 0)), table.exactText(cells[1], 1)));
    }
}

void writeTextPart(const Table& part, std::vector<std::size_t>& widths, Output& output)
{
    // Each row is made twice, to be measured and to be written, so that a long list is never held in memory.
    if (widths.empty()) {
        const std::vector<std::string> headings = headingsOf(part);
        widths.resize(part.columns.size());
        widenToFit(widths, headings);
        for (std::size_t row = 0; row < part.rowCount(); ++row)
            widenToFit(widths, printableCells(part, row));
        writeAlignedLine(part.columns, widths, headings, output);
    }

    for (std::size_t row = 0; row < part.rowCount(); ++row) {
        const std::vector<std::string> texts = printableCells(part, row);
        widenToFit(widths, texts);
        writeAlignedLine(part.columns, widths, texts, output);
    }
}

void writeReadableText(const Table& table, std::span<const std::size_t> rows, std::size_t columnCount, Output& output)
{
    std::vector<std::string> groups;
    std::vector<std::string> titles;
    for (std::size_t column = 0; column < columnCount; ++column) {
        // A group is named once, above the last of its columns.
        const ColumnWords& words = table.columns[column].words;
        const bool endsGroup = column + 1 == columnCount || table.columns[column + 1].words.group != words.group;
        groups.push_back(endsGroup ? words.group : "");
        titles.push_back(words.title);
    }

    std::vector<std::vector<std::string>> lines{groups, titles};
    for (const std::size_t row : rows) {
        lines.push_back(table.readableRow(row));
        lines.back().resize(columnCount);
    }

    std::vector<std::size_t> widths(columnCount);
    for (const auto& line : lines)
        widenToFit(widths, line);
    for (const auto& line : lines)
        writeAlignedLine(table.columns, widths, line, output);
}

void writeJson(std::span<const Table> tables, bool isSingle, Output& output)
{
    if (!isSingle)
        output.write("[");
    for (std::size_t index = 0; index < tables.size(); ++index) {
        if (index > 0)
            output.write(",\n");
        writeJsonObject(tables[index], output);
    }
    output.write(isSingle ? "\n" : "]\n");
}

} // namespace tickscope
