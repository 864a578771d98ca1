#pragma once

#include "table/table.h"

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

/// Finds a table's rows again in another run, by what is stable between runs.
namespace tickscope {

enum class KeyRule : std::uint8_t { Identities, KeyColumns };

/// Identities where the table has them.
KeyRule keyRuleOf(const Table& table);

/// Where only one of the two has names for its rows, both go by their key columns.
KeyRule commonKeyRule(const Table& before, const Table& after);

/// The trace that a row is from is no part of its key, as the other run's file has another name.
bool isKeyColumn(const TableColumn& column);

std::string keyOf(const Table& table, std::size_t row, KeyRule rule);

inline std::string keyOf(const Table& table, std::size_t row)
{
    return keyOf(table, row, keyRuleOf(table));
}

/// The rows that share a key, merged, each metric by its role.
struct KeyedRow {
    std::string key;
    Cells cells;
    /// The table's rows that it stands for.
    std::vector<std::size_t> rows;
};

/// With `accepts`, of only the rows that it accepts.
std::vector<KeyedRow> mergeByKey(const Table& table, KeyRule rule,
                                 const std::function<bool(const Cells&)>& accepts = {});

/// The samples of all the rows with that key.
Distribution distributionOfKey(const Table& table, const std::string& key, const Progress& progress);

} // namespace tickscope
