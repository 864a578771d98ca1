#include "export/tableformats.h"

#include "base/text.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace tickscope {

namespace {

std::string quotedIfHas(std::string_view text, std::string_view special)
{
    if (text.find_first_of(special) == npos)
        return std::string(text);
    return fmt::format("\"{}\"", fmt::join(split(text, '"'), "\"\""));
}

std::string csvCell(const Table& table, const Cell& cell, std::size_t column, char separator)
{
    const auto* text = std::get_if<std::string>(&cell);
    return text ? csvText(*text, separator) : table.exactText(cell, column);
}

std::string jsonCell(const Table& table, const Cell& cell, std::size_t column)
{
    const auto* real = std::get_if<double>(&cell);
    if (std::holds_alternative<std::monostate>(cell))
        return "null";
    if (std::holds_alternative<std::string>(cell) || (real && !std::isfinite(*real)))
        return jsonString(table.exactText(cell, column));
    return table.exactText(cell, column);
}

} // namespace

std::string csvText(std::string_view text, char separator)
{
    const bool looksLikeFormula = text.find_first_of("=+-@\t\r") == 0;
    const std::array special{separator, '"', '\n', '\r'};
    return quotedIfHas((looksLikeFormula ? "'" : "") + validUtf8(text), {special.data(), special.size()});
}

std::string jsonString(std::string_view text)
{
    std::string quoted = "\"";
    for (const char c : validUtf8(text)) {
        if (c == '"' || c == '\\')
            quoted += {'\\', c};
        else if (static_cast<unsigned char>(c) < 0x20)
            quoted += fmt::format("\\u{:04x}", int(c));
        else
            quoted += c;
    }
    return quoted + '"';
}

std::string markupText(std::string_view text)
{
    std::string escaped;
    for (const char c : printable(text)) {
        const std::string_view entity = c == '&' ? "&amp;"
                                      : c == '<' ? "&lt;"
                                      : c == '>' ? "&gt;"
                                      : c == '"' ? "&quot;"
                                                 : "";
        escaped += entity.empty() ? std::string_view(&c, 1) : entity;
    }
    // Valid UTF-8, but not characters that XML allows.
    for (const std::string_view forbidden : {"\xef\xbf\xbe", "\xef\xbf\xbf"}) {
        for (std::size_t at = escaped.find(forbidden); at != npos; at = escaped.find(forbidden, at))
            escaped[at + 2] = '\xbd';
    }
    return escaped;
}

void writeCsv(const Table& table, Output& output, RowOrder rows, const Progress& progress, char separator)
{
    std::string line;
    const auto writeLine = [&](const auto& fieldOf) {
        line.clear();
        for (std::size_t column = 0; column < table.columns.size(); ++column)
            line.append(fieldOf(column)).push_back(separator);
        line.back() = '\n';
        output.write(line);
    };
    writeLine([&](std::size_t column) { return table.heading(column); });
    for (std::size_t i = 0; i < (rows ? rows->size() : table.rowCount()); ++i) {
        progress.throwIfCancelled();
        const Cells cells = table.row(rows ? (*rows)[i] : i);
        writeLine([&](std::size_t column) { return csvCell(table, cells[column], column, separator); });
    }
}

void writeText(const Table& table, Output& output)
{
    const auto textsOf = [&](std::optional<std::size_t> row) {
        const Cells cells = row ? table.row(*row) : Cells();
        std::vector<std::string> texts;
        for (std::size_t column = 0; column < table.columns.size(); ++column)
            texts.push_back(row ? printable(table.exactText(cells[column], column)) : table.heading(column));
        return texts;
    };
    const auto forEachLine = [&](const auto& visit) {
        visit(textsOf(std::nullopt));
        for (std::size_t row = 0; row < table.rowCount(); ++row)
            visit(textsOf(row));
    };
    // One very long name must not push every other row's numbers off the screen.
    constexpr std::size_t widest = 72;
    std::vector<std::size_t> widths(table.columns.size());
    forEachLine([&](const std::vector<std::string>& texts) {
        for (std::size_t column = 0; column < texts.size(); ++column)
            widths[column] = std::max(widths[column], std::min(widest, codePointCount(texts[column])));
    });
    forEachLine([&](const std::vector<std::string>& texts) {
        std::string line;
        for (std::size_t column = 0; column < texts.size(); ++column) {
            const std::string padding(widths[column] - std::min(widths[column], codePointCount(texts[column])), ' ');
            line += table.columns[column].unit == Unit::Text ? texts[column] + padding : padding + texts[column];
            line += "  ";
        }
        output.write(trimmedEnd(line));
        output.write("\n");
    });
}

namespace {

void writeJsonObject(const Table& table, Output& output)
{
    output.write(fmt::format("{{\"table\": {},", jsonString(table.name)));
    if (table.range && table.timeUnit == TimeUnit::Nanoseconds)
        output.write(fmt::format(R"( "from_s": {}, "to_s": {},)", formatScaled(table.range->begin, 9),
                                 formatScaled(table.range->end, 9)));
    if (!table.caveat.empty())
        output.write(fmt::format(" \"caveat\": {},", jsonString(table.caveat)));
    output.write(" \"rows\": [");
    for (std::size_t row = 0; row < table.rowCount(); ++row) {
        const Cells cells = table.row(row);
        std::string line = row == 0 ? "\n  {" : ",\n  {";
        for (std::size_t column = 0; column < cells.size(); ++column)
            line += fmt::format("{}\"{}\": {}", column == 0 ? "" : ", ", table.heading(column),
                                jsonCell(table, cells[column], column));
        output.write(line + '}');
    }
    output.write("\n]}");
}

} // namespace

void writeJson(std::span<const Table> tables, bool isSingle, Output& output)
{
    output.write(isSingle ? "" : "[");
    for (const Table& table : tables) {
        output.write(&table == tables.data() ? "" : ",\n");
        writeJsonObject(table, output);
    }
    output.write(isSingle ? "\n" : "]\n");
}

} // namespace tickscope
