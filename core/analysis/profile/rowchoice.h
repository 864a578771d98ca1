#pragma once

#include "table/analysis.h"

namespace tickscope {

extern const OptionSpec threadOption;

/// The threads that a question is about. A thread's row and the rows beneath it stand for each other, and a group
/// stands for all that it holds.
class RowChoice {
public:
    /// Every row.
    RowChoice() = default;
    RowChoice(const Trace& trace, std::span<const RowId> rows);
    /// By --thread, and every row without it. Throws MissingName if no row matches.
    explicit RowChoice(const Query& query);

    bool has(RowId row) const { return m_isChosen.empty() || m_isChosen[row]; }
    bool has(std::optional<RowId> row) const { return row ? has(*row) : m_isChosen.empty(); }

private:
    std::vector<bool> m_isChosen;
};

} // namespace tickscope
