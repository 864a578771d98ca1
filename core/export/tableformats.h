#pragma once

#include "io/output.h"
#include "table/table.h"

#include <span>
#include <string>
#include <string_view>

namespace tickscope {

/// Which rows to write, and in what order. Null for all, as they are.
using RowOrder = const std::vector<std::uint32_t>*;

/// With RFC 4180 quotes where they are needed, and a leading ' where a spreadsheet would run it as a formula.
std::string csvText(std::string_view text, char separator = ',');
std::string jsonString(std::string_view text);
/// Safe in HTML and XML, as text and as an attribute's value.
std::string markupText(std::string_view text);

struct CsvOptions {
    RowOrder rows = nullptr;

    /// With a tab, it is what spreadsheets take from the clipboard.
    char separator = ',';
};

void writeCsv(const Table& table, Output& output, const CsvOptions& options = {}, const Progress& progress = {});
void writeText(const Table& table, Output& output);
/// A list of objects, or with `isSingle` the first alone.
void writeJson(std::span<const Table> tables, bool isSingle, Output& output);

} // namespace tickscope
