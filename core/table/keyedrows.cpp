#include "table/keyedrows.h"

#include "table/statistics.h"

#include <algorithm>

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

void writeKey(const Table& table, const Cells& cells, std::string& key)
{
    key.clear();
    std::string_view separator;
    for (std::size_t column = 0; column < cells.size(); ++column) {
        if (!isKeyColumn(table.columns[column]))
            continue;
        key += std::exchange(separator, "/");
        if (const auto* text = std::get_if<std::string>(&cells[column]))
            key += *text;
        else
            key += table.exactText(cells[column], column);
    }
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

    std::string key;
    writeKey(table, table.row(row), key);
    return key;
}

KeyedRows::KeyedRows(const Table& table, KeyRule rule, NameTable& keys, const Visitor& visit)
    : m_table(table)
    , m_nextRows(table.rowCount(), noRow)
{
    std::string text;
    for (std::uint32_t row = 0; row < m_nextRows.size(); ++row) {
        const Cells cells = table.row(row);
        if (!visit(row, cells))
            continue;
        if (rule == KeyRule::Identities)
            text = table.rows->identity(row);
        else
            writeKey(table, cells, text);

        const NameId key = keys.intern(text);
        if (key >= m_ends.size())
            m_ends.resize(key + 1);
        Ends& ends = m_ends[key];
        if (ends.first == noRow) {
            ends = {row, row};
            m_keys.push_back(key);
        } else {
            m_nextRows[std::exchange(ends.last, row)] = row;
        }
    }
}

std::optional<std::uint32_t> KeyedRows::firstRowOf(NameId key) const
{
    if (key >= m_ends.size() || m_ends[key].first == noRow)
        return std::nullopt;
    return m_ends[key].first;
}

std::vector<std::size_t> KeyedRows::rowsOf(NameId key) const
{
    std::vector<std::size_t> rows;
    for (std::uint32_t row = m_ends[key].first; row != noRow; row = m_nextRows[row])
        rows.push_back(row);
    return rows;
}

Cells KeyedRows::mergedCells(NameId key) const
{
    std::vector<Cells> rows;
    for (const std::size_t row : rowsOf(key))
        rows.push_back(m_table.row(row));

    Cells merged;
    for (std::size_t column = 0; column < m_table.columns.size(); ++column)
        merged.push_back(mergeColumn(m_table, rows, column));
    return merged;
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
