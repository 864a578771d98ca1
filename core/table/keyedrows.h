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

/// A table's rows, grouped by their keys. It keeps only indexes, as a table can have millions.
class KeyedRows {
public:
    /// Sees each row once, in order, and says whether it takes part.
    using Visitor = std::function<bool(std::size_t row, const Cells&)>;

    /// Two tables that put their keys into the same `keys` have the same id for the same key.
    KeyedRows(const Table& table, KeyRule rule, NameTable& keys, const Visitor& visit);

    /// In the order of their first rows.
    const std::vector<NameId>& keys() const { return m_keys; }

    /// Unset if no row has the key.
    std::optional<std::uint32_t> firstRowOf(NameId key) const;
    bool hasSeveralRows(NameId key) const { return m_nextRows[m_ends[key].first] != noRow; }
    std::vector<std::size_t> rowsOf(NameId key) const;

    /// Those rows as one, each metric merged by its role.
    Cells mergedCells(NameId key) const;

private:
    static constexpr std::uint32_t noRow = 0xffffffff;

    struct Ends {
        std::uint32_t first = noRow;
        std::uint32_t last = noRow;
    };

    const Table& m_table;
    std::vector<NameId> m_keys;
    std::vector<Ends> m_ends;
    /// For each row, the next with its key.
    std::vector<std::uint32_t> m_nextRows;
};

/// The samples of all the rows with that key.
Distribution distributionOfKey(const Table& table, const std::string& key, const Progress& progress);

} // namespace tickscope
