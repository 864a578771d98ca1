#pragma once

#include "base/progress.h"
#include "export/escaping.h"
#include "io/output.h"
#include "table/table.h"

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

/// Which rows to write, and in what order. Null means all of them, in the table's own order.
using RowOrder = const std::vector<std::uint32_t>*;

struct CsvOptions {
    RowOrder rows = nullptr;

    /// Spreadsheets expect a tab in what they take from the clipboard.
    char separator = ',';
    bool hasHeadings = true;
};

void writeCsv(const Table& table, Output& output, const CsvOptions& options = {}, const Progress& progress = {});

/// Writes the table in aligned columns, for a terminal.
void writeText(const Table& table, Output& output);

/// The same for a reader who has not asked for this table: only its first rows, and a line on how to get the rest.
void writeTextSummary(const Table& table, Output& output);

/// A line for each row, of its first cell, a blank and its second: "main;work 12", as flame graph tools read stacks.
void writeFolded(const Table& table, Output& output, const Progress& progress = {});

/// For a table that comes in parts. `widths` is empty for the first that has rows, and then keeps the others in line.
void writeTextPart(const Table& part, std::vector<std::size_t>& widths, Output& output);

/// Writes aligned columns in words and with units, of those rows and the first `columnCount` columns.
void writeReadableText(const Table& table, std::span<const std::size_t> rows, std::size_t columnCount, Output& output);

/// Writes a list with an object for each table. With `isSingle` there must be one table, and the list is left out.
void writeJson(std::span<const Table> tables, bool isSingle, Output& output);

} // namespace tickscope
