#include "table/arrangement.h"

#include "base/text.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <string_view>
#include <variant>

namespace tickscope {

namespace {

/// Whether the word is a column's name and its number, as in "cpu1" or "pid165".
bool namesId(const Table& table, const Cells& cells, std::string_view word)
{
    for (std::size_t column = 0; column < cells.size(); ++column) {
        const TableColumn& known = table.columns[column];
        if (known.unit == Unit::Id && word.starts_with(known.name)
            && word.substr(known.name.size()) == table.exactText(cells[column], column))
            return true;
    }
    return false;
}

bool passes(const Table& table, const Cells& cells, std::span<const std::string_view> words)
{
    std::string text;
    for (std::size_t column = 0; column < cells.size(); ++column)
        text.append(table.readableText(cells, column)).push_back('\n');
    text = lowerCase(text);
    return std::ranges::all_of(
        words, [&](std::string_view word) { return contains(text, word) || namesId(table, cells, word); });
}

/// Numbers come before texts.
bool isLess(const Cell& a, const Cell& b)
{
    const auto* textA = std::get_if<std::string>(&a);
    const auto* textB = std::get_if<std::string>(&b);
    if (textA || textB)
        return textA && textB ? naturalLess(*textA, *textB) : textB != nullptr;
    const auto valueOf = [](const Cell& cell) {
        const auto* real = std::get_if<double>(&cell);
        return real ? static_cast<long double>(std::isnan(*real) ? 0 : *real)
                    : static_cast<long double>(std::get<std::int64_t>(cell));
    };

    return valueOf(a) < valueOf(b);
}

} // namespace

std::vector<std::uint32_t> arrangeRows(const Table& table, const Arrangement& arrangement, const Progress& progress)
{
    const std::string filter = lowerCase(arrangement.filter);
    auto words = split(filter, ' ');
    std::erase(words, "");

    std::vector<std::pair<Cell, std::uint32_t>> kept;
    std::int64_t foldedDepth = std::numeric_limits<std::int64_t>::max();
    for (std::uint32_t row = 0; row < table.rowCount(); ++row) {
        progress.throwIfCancelled();
        Cells cells = table.row(row);
        if (table.tree) {
            const std::int64_t depth = std::get<std::int64_t>(cells[table.tree->depth]);
            if (depth > foldedDepth)
                continue;
            foldedDepth = arrangement.folded.contains(row) ? depth : std::numeric_limits<std::int64_t>::max();
        }

        if (words.empty() || passes(table, cells, words))
            kept.emplace_back(arrangement.sortColumn ? std::move(cells[*arrangement.sortColumn]) : Cell(), row);
    }

    const auto empty =
        std::stable_partition(kept.begin(), kept.end(), [](const auto& entry) { return entry.first.index() != 0; });
    std::stable_sort(kept.begin(), empty, [&](const auto& a, const auto& b) {
        progress.throwIfCancelled();
        return arrangement.isDescending ? isLess(b.first, a.first) : isLess(a.first, b.first);
    });
    std::vector<std::uint32_t> rows;
    rows.reserve(kept.size());
    for (const auto& entry : kept)
        rows.push_back(entry.second);
    return rows;
}

Cells totalOf(const Table& table, const std::vector<std::uint32_t>* rows)
{
    if (!table.countsInTotal)
        return {};
    Cells total(table.columns.size());
    for (std::size_t index = 0; index < (rows ? rows->size() : table.rowCount()); ++index) {
        const Cells cells = table.row(rows ? (*rows)[index] : index);
        if (!table.countsInTotal(cells))
            continue;
        for (std::size_t column = 0; column < cells.size(); ++column) {
            if (table.columns[column].role == Role::Sum)
                total[column] = sumOf(total[column], cells[column]);
        }
    }
    return total == Cells(total.size()) ? Cells() : total;
}

} // namespace tickscope
