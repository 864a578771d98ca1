#pragma once

#include "table/table.h"

#include <string>
#include <vector>

namespace tickscope {

/// The three outputs of sof_perf_analyzer.py, from the table `sof`.
class SofReport {
public:
    SofReport(const Table& table, bool hasNames);

    /// Prints the table as pandas does: columns that do not fit in 80 characters go on in another block below.
    std::string text() const;
    std::string csv() const;
    std::string html() const;

private:
    struct ReportColumn {
        std::string heading;
        bool isText;

        /// The cell of a name that is not known is empty.
        std::vector<std::string> cells;

        std::size_t printedWidth() const;
    };

    /// Prints the columns from `begin` up to, but not including, `end`.
    std::string block(std::size_t begin, std::size_t end, const std::vector<std::size_t>& widths) const;
    std::size_t rowNumberWidth() const { return std::to_string(m_rowCount - 1).size(); }

    std::vector<ReportColumn> m_columns;
    std::size_t m_rowCount;
};

} // namespace tickscope
