#pragma once

#include "table/table.h"

#include <string>
#include <vector>

namespace tickscope {

/// The three outputs of sof_perf_analyzer.py, from the table `sof`.
class SofReport {
public:
    SofReport(const Table& table, bool hasNames);

    /// As pandas prints it, folded at 80 characters.
    std::string text() const;
    std::string csv() const;
    std::string html() const;

private:
    struct ReportColumn {
        std::string heading;
        bool isText;
        /// An unknown name is empty.
        std::vector<std::string> cells;
    };

    std::string block(std::size_t first, std::size_t last, const std::vector<std::size_t>& widths) const;
    std::size_t numberWidth() const { return std::to_string(m_rows - 1).size(); }

    std::vector<ReportColumn> m_columns;
    std::size_t m_rows;
};

} // namespace tickscope
