#include "table/keyedrows.h"

#include "table/statistics.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

namespace tickscope {

namespace {

Cell weightedMean(const Table& table, const std::vector<Cells>& rows, std::size_t column)
{
    const auto weightColumn = std::ranges::find(table.columns, true, &TableColumn::weighsMeans);
    if (weightColumn == table.columns.end())
        return {};

    const std::size_t weightIndex = table.indexOf(*weightColumn);
    double weighted = 0;
    double weights = 0;
    for (const Cells& cells : rows) {
        const auto value = table.number(cells[column], column);
        if (!value)
            continue;
        const double weight = table.number(cells[weightIndex], weightIndex).value_or(0);
        weighted += *value * weight;
        weights += weight;
    }
    return weights > 0 ? Cell(weighted / weights) : Cell();
}

/// Empty for a figure that cannot be merged.
Cell mergeColumn(const Table& table, const std::vector<Cells>& rows, std::size_t column)
{
    const Role role = table.columns[column].role;
    if (rows.size() == 1 || !table.columns[column].isMetric())
        return rows.front()[column];
    if (role == Role::Mean)
        return weightedMean(table, rows, column);

    Cell merged;
    for (const Cells& cells : rows) {
        const auto value = table.number(cells[column], column);
        if (!value)
            continue;

        const auto known = table.number(merged, column);
        const bool isNewLeast = role == Role::Least && (!known || value < known);
        const bool isNewGreatest = role == Role::Greatest && value > known;
        if (role == Role::Sum)
            merged = sumOf(merged, cells[column]);
        else if (isNewLeast || isNewGreatest)
            merged = cells[column];
    }
    return merged;
}

} // namespace

KeyRule keyRuleOf(const Table& table)
{
    return table.rows->hasIdentities() ? KeyRule::Identities : KeyRule::KeyColumns;
}

KeyRule commonKeyRule(const Table& before, const Table& after)
{
    return keyRuleOf(before) == keyRuleOf(after) ? keyRuleOf(after) : KeyRule::KeyColumns;
}

bool isKeyColumn(const TableColumn& column)
{
    return column.role == Role::Key && column.name != sourceColumn.name;
}

std::string keyOf(const Table& table, std::size_t row, KeyRule rule)
{
    if (rule == KeyRule::Identities)
        return table.rows->identity(row);

    const Cells cells = table.row(row);
    std::vector<std::string> parts;
    for (std::size_t column = 0; column < cells.size(); ++column) {
        if (isKeyColumn(table.columns[column]))
            parts.push_back(table.exactText(cells[column], column));
    }
    return fmt::format("{}", fmt::join(parts, "/"));
}

std::vector<KeyedRow> mergeByKey(const Table& table, KeyRule rule, const std::function<bool(const Cells&)>& accepts)
{
    std::vector<KeyedRow> keyed;
    std::unordered_map<std::string, std::size_t> indexByKey;
    for (std::size_t row = 0; row < table.rowCount(); ++row) {
        if (accepts && !accepts(table.row(row)))
            continue;
        const auto [entry, isNew] = indexByKey.try_emplace(keyOf(table, row, rule), keyed.size());
        if (isNew)
            keyed.push_back({entry->first});
        keyed[entry->second].rows.push_back(row);
    }

    for (KeyedRow& merged : keyed) {
        std::vector<Cells> rows;
        for (const std::size_t row : merged.rows)
            rows.push_back(table.row(row));
        for (std::size_t column = 0; column < table.columns.size(); ++column)
            merged.cells.push_back(mergeColumn(table, rows, column));
    }
    return keyed;
}

Distribution distributionOfKey(const Table& table, const std::string& key, const Progress& progress)
{
    Distribution all{.unit = {table.timeUnit}};
    if (!table.rows->hasDistributions())
        return all;

    for (std::size_t row = 0; row < table.rowCount(); ++row) {
        if (keyOf(table, row) != key)
            continue;
        Distribution part = table.rows->distribution(row, progress);
        if (all.title.empty()) {
            all = std::move(part);
        } else if (part.trace == all.trace) {
            all.title = key;
            all.samples.insert(all.samples.end(), part.samples.begin(), part.samples.end());
        }
    }
    sortByTime(all);
    return all;
}

} // namespace tickscope
