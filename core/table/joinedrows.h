#pragma once

#include "table/table.h"

#include <string>
#include <vector>

namespace tickscope {

/// One trace's table, as a part of the table of all open traces.
struct TablePart {
    Table table;

    /// Which of the open traces.
    std::size_t trace = 0;
    Nanos offset = 0;

    /// What the column `source` says of its rows.
    std::string source;
};

/// The rows of several traces' tables one after another, with their times on the shared axis.
class JoinedRows : public TableRows {
public:
    /// Each row is filled up to `width` cells, and with `namesSource` gets one more.
    JoinedRows(std::vector<TablePart> parts, std::size_t width, bool namesSource);

    std::size_t size() const override { return m_size; }
    Cells cells(std::size_t row) const override;
    Link link(std::size_t row) const override;
    bool hasDistributions() const override;
    Distribution distribution(std::size_t row, const Progress& progress) const override;
    bool hasIdentities() const override;
    std::string identity(std::size_t row) const override;
    bool isMarked(std::size_t row) const override;
    bool hasTotals() const override;
    std::optional<TotalGroup> totalGroup(std::size_t row) const override;
    BarPart barPart(std::size_t row) const override;
    std::optional<std::string> readableText(std::size_t row, std::size_t column) const override;

private:
    struct Place {
        const TablePart& part;
        const TableRows& rows;
        std::size_t row;
    };

    Place locate(std::size_t row) const;

    std::vector<TablePart> m_parts;
    std::vector<std::size_t> m_firstRows;
    std::size_t m_size = 0;
    std::size_t m_width;
    bool m_namesSource;
};

} // namespace tickscope
