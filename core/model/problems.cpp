#include "model/problems.h"

#include "model/text.h"

#include <algorithm>
#include <array>

namespace tickscope {

bool problem::isLoss(std::string_view kind)
{
    constexpr std::array<std::string_view, 12> kinds{
        cutLine,          lostEvents,       damagedFile,          "buffer-overrun",
        "missing-switch", "unknown-record", "overwritten-events", "short-dump",
        "torn-record",    "missing_part",   "no_last_part",       "dropped_scopes"};
    return std::ranges::count(kinds, kind) > 0;
}

Problem* ProblemLog::find(std::string_view kind)
{
    const auto found = std::ranges::find(m_problems, kind, &Problem::kind);
    return found == m_problems.end() ? nullptr : &*found;
}

void ProblemLog::add(Problem problem)
{
    Problem* known = find(problem.kind);
    if (!known) {
        m_problems.push_back(std::move(problem));
    } else if (problem.firstLine != 0 && problem.firstLine < known->firstLine) {
        problem.count += known->count;
        *known = std::move(problem);
    } else {
        known->count += problem.count;
    }
}

void ProblemLog::note(std::string_view kind, std::uint64_t line, std::string_view message, std::optional<Nanos> time)
{
    if (Problem* known = find(kind); known && line >= known->firstLine)
        ++known->count;
    else
        add({std::string(kind), 1, line, std::string(message), time});
}

void ProblemLog::skipLine(std::uint64_t line, std::string_view text)
{
    if (Problem* known = find(problem::skippedLine); known && line >= known->firstLine)
        ++known->count;
    else
        note(problem::skippedLine, line, "not part of the trace: " + excerpt(text));
}

void ProblemLog::merge(const ProblemLog& other, std::uint64_t linesBefore)
{
    for (Problem problem : other.m_problems) {
        problem.firstLine += problem.firstLine != 0 ? linesBefore : 0;
        add(std::move(problem));
    }
}

std::uint64_t ProblemLog::count(std::string_view kind) const
{
    const auto found = std::ranges::find(m_problems, kind, &Problem::kind);
    return found == m_problems.end() ? 0 : found->count;
}

std::uint64_t ProblemLog::total() const
{
    std::uint64_t sum = 0;
    for (const Problem& problem : m_problems)
        sum += problem.count;
    return sum;
}

} // namespace tickscope
