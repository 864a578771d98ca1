#include "table/arrangement.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <variant>

namespace tickscope {

namespace {

/// Whether the word is a column's name and its number, as in "cpu1" or "pid165".
bool namesId(const Table& table, const Cells& cells, std::string_view word)
{
    for (std::size_t column = 0; column < cells.size(); ++column) {
        const TableColumn& known = table.columns[column];
        if (known.unit != Unit::Id || !word.starts_with(known.name))
            continue;
        if (word.substr(known.name.size()) == table.exactText(cells[column], column))
            return true;
    }
    return false;
}

bool hasAllWords(const Table& table, std::size_t row, const Cells& cells, std::span<const std::string_view> words)
{
    std::string text;
    for (std::size_t column = 0; column < cells.size(); ++column)
        text.append(table.readableText(row, column, cells[column])).push_back('\n');
    text = lowerCase(text);

    return std::ranges::all_of(
        words, [&](std::string_view word) { return contains(text, word) || namesId(table, cells, word); });
}

/// A long double holds every whole number exactly. NaN counts as 0, as it would otherwise have no place in the order.
long double sortValueOf(const Cell& number)
{
    if (const auto* real = std::get_if<double>(&number))
        return std::isnan(*real) ? 0 : *real;
    return static_cast<long double>(std::get<std::int64_t>(number));
}

/// Numbers come before texts. Neither cell may be empty.
bool isLess(const Cell& a, const Cell& b)
{
    const auto* textA = std::get_if<std::string>(&a);
    const auto* textB = std::get_if<std::string>(&b);
    if (textA && textB)
        return naturalLess(*textA, *textB);
    if (textA || textB)
        return textB != nullptr;
    return sortValueOf(a) < sortValueOf(b);
}

struct ShownRow {
    /// Its cell in the column to sort by. It is empty if the table is not sorted.
    Cell sortCell;
    std::uint32_t row;
};

/// Leaves out the rows that are under a folded row or that the filter rejects.
std::vector<ShownRow> findShownRows(const Table& table, const Arrangement& arrangement, const Progress& progress)
{
    const std::string filter = lowerCase(arrangement.filter);
    auto words = split(filter, ' ');
    std::erase(words, "");

    // A tree is in preorder, so a folded row hides the rows that follow it for as long as they are deeper.
    constexpr std::int64_t notFolded = std::numeric_limits<std::int64_t>::max();
    std::int64_t foldedDepth = notFolded;

    std::vector<ShownRow> shown;
    for (std::uint32_t row = 0; row < table.rowCount(); ++row) {
        progress.throwIfCancelled();
        Cells cells = table.row(row);
        if (table.layout.tree) {
            const std::int64_t depth = std::get<std::int64_t>(cells[table.layout.tree->depth]);
            if (depth > foldedDepth)
                continue;
            foldedDepth = arrangement.isFolded(*table.layout.tree, row) ? depth : notFolded;
        }
        if (!words.empty() && !hasAllWords(table, row, cells, words))
            continue;

        Cell sortCell = arrangement.sortColumn ? std::move(cells[*arrangement.sortColumn]) : Cell();
        shown.push_back({std::move(sortCell), row});
    }
    return shown;
}

Total totalOf(const Table& table, const TotalGroup& group, const Cells& sums)
{
    Total total{group.name, sums};
    for (std::size_t column = 0; column < sums.size(); ++column) {
        const auto percent = table.number(sums[column], column);
        if (table.columns[column].unit != Unit::Percent || !percent)
            continue;

        const std::string cpus = group.cpus == 1 ? "the CPU" : fmt::format("{} CPUs", group.cpus);
        total.label += fmt::format(": {:.1f} % of {}", *percent / double(group.cpus), cpus);
        total.cells[column] = {};
    }
    return total;
}

} // namespace

std::vector<std::uint32_t> arrangeRows(const Table& table, const Arrangement& arrangement, const Progress& progress)
{
    std::vector<ShownRow> shown = findShownRows(table, arrangement, progress);

    const auto hasSortCell = [](const ShownRow& entry) { return !isEmpty(entry.sortCell); };
    const auto firstEmpty = std::stable_partition(shown.begin(), shown.end(), hasSortCell);
    std::stable_sort(shown.begin(), firstEmpty, [&](const ShownRow& a, const ShownRow& b) {
        progress.throwIfCancelled();
        return arrangement.isDescending ? isLess(b.sortCell, a.sortCell) : isLess(a.sortCell, b.sortCell);
    });

    std::vector<std::uint32_t> rows;
    rows.reserve(shown.size());
    for (const ShownRow& entry : shown)
        rows.push_back(entry.row);
    return rows;
}

std::vector<Total> totalsOf(const Table& table, const std::vector<std::uint32_t>* rows)
{
    if (!table.rows->hasTotals())
        return {};

    std::map<TotalGroup, Cells, std::greater<>> sums;
    const std::size_t rowCount = rows ? rows->size() : table.rowCount();
    for (std::size_t index = 0; index < rowCount; ++index) {
        const std::size_t row = rows ? (*rows)[index] : index;
        const auto group = table.rows->totalGroup(row);
        if (!group)
            continue;

        const Cells cells = table.row(row);
        Cells& sum = sums.try_emplace(*group, cells.size()).first->second;
        for (std::size_t column = 0; column < cells.size(); ++column) {
            if (table.columns[column].role == Role::Sum)
                sum[column] = sumOf(sum[column], cells[column]);
        }
    }

    std::vector<Total> totals;
    for (const auto& [group, sum] : sums)
        totals.push_back(totalOf(table, group, sum));
    return totals;
}

} // namespace tickscope
