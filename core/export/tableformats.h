#pragma once

#include "analysis/table.h"
#include "io/output.h"

namespace tickscope {

/// Which rows to write, and in what order. Null for all, as they are.
using RowOrder = const std::vector<std::uint32_t>*;

/// RFC 4180 quoting, where it is needed.
std::string csvField(std::string_view text);
std::string jsonString(std::string_view text);
/// Safe in HTML and XML, as text and as an attribute's value.
std::string markupText(std::string_view text);

/// With a tab as the separator, it is what spreadsheets take from the clipboard.
void writeCsv(const Table& table, Output& output, RowOrder rows = nullptr, const Progress& progress = {},
              char separator = ',');
void writeText(const Table& table, Output& output);
void writeJson(const Table& table, Output& output);

} // namespace tickscope
