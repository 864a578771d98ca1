#include "analysis/profile/rowchoice.h"

#include "base/errors.h"
#include "base/pattern.h"
#include "base/text.h"
#include "model/kernel/profile.h"

#include <fmt/format.h>

namespace tickscope {

const OptionSpec threadOption{.name = "thread",
                              .type = OptionType::Lines,
                              .label = "Threads",
                              .help = "Only the threads whose name or id matches this glob; repeatable",
                              .example = "all",
                              .valueName = "GLOB"};

namespace {

bool matches(const std::string& glob, const Row& row)
{
    if (matchesGlob(glob, row.name))
        return true;
    if (!row.pid)
        return false;
    return matchesGlob(glob, row.title()) || glob == std::to_string(*row.pid)
        || (row.hasAddress && glob == kernel::addressText(std::uint64_t(*row.pid)));
}

std::vector<RowId> rowsMatching(const Query& query)
{
    std::vector<RowId> rows;
    for (const std::string_view item : query.options.list(threadOption)) {
        const std::string glob(item);
        for (RowId row = 0; row < query.trace.rows.size(); ++row) {
            if (matches(glob, query.trace.rows[row]))
                rows.push_back(row);
        }
    }
    if (rows.empty() && !query.options.text(threadOption).empty())
        throw MissingName(fmt::format("no thread matches --thread '{}'", excerpt(query.options.text(threadOption))));
    return rows;
}

} // namespace

RowChoice::RowChoice(const Trace& trace, std::span<const RowId> rows)
    : m_isChosen(rows.empty() ? 0 : trace.rows.size())
{
    for (const RowId row : rows) {
        const std::optional<RowId>& parent = trace.rows[row].parent;
        const bool isBeneathThread = parent && trace.rows[*parent].kind == rowkind::thread;
        m_isChosen[isBeneathThread ? *parent : row] = true;
    }
    for (RowId row = 0; row < m_isChosen.size(); ++row) {
        if (const std::optional<RowId>& parent = trace.rows[row].parent; parent && m_isChosen[*parent])
            m_isChosen[row] = true;
    }
}

RowChoice::RowChoice(const Query& query)
    : RowChoice(query.trace, rowsMatching(query))
{
}

} // namespace tickscope
