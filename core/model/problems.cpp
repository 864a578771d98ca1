#include "model/problems.h"

#include "base/text.h"

#include <algorithm>

namespace tickscope {

const Problem* ProblemLog::find(ProblemKind kind) const
{
    const auto found = std::ranges::find(m_problems, kind, &Problem::kind);
    return found == m_problems.end() ? nullptr : &*found;
}

Problem* ProblemLog::findToChange(ProblemKind kind)
{
    const auto found = std::ranges::find(m_problems, kind, &Problem::kind);
    return found == m_problems.end() ? nullptr : &*found;
}

void ProblemLog::add(Problem problem)
{
    Problem* known = findToChange(problem.kind);
    if (!known) {
        m_problems.push_back(std::move(problem));
    } else if (problem.firstLine != 0 && problem.firstLine < known->firstLine) {
        problem.count += known->count;
        *known = std::move(problem);
    } else {
        known->count += problem.count;
    }
}

void ProblemLog::note(ProblemKind kind, std::uint64_t line, std::string_view message, std::optional<Nanos> time)
{
    if (Problem* known = findToChange(kind); known && line >= known->firstLine)
        ++known->count;
    else
        add({kind, 1, line, std::string(message), time});
}

void ProblemLog::skipLine(std::uint64_t line, std::string_view text)
{
    if (Problem* known = findToChange(problem::skippedLine); known && line >= known->firstLine)
        ++known->count;
    else
        note(problem::skippedLine, line, "not part of the trace: " + excerpt(text));
}

void ProblemLog::noteLoss(const Loss& loss, std::string_view message, std::optional<Nanos> time)
{
    note(loss.kind, loss.line, message, time);
    addLoss(loss);
}

void ProblemLog::merge(const ProblemLog& other, std::uint64_t linesBefore)
{
    for (Loss loss : other.m_losses) {
        if (loss.line != 0)
            loss.line += linesBefore;
        addLoss(loss);
    }
    for (Problem problem : other.m_problems) {
        if (problem.firstLine != 0)
            problem.firstLine += linesBefore;
        add(std::move(problem));
    }
}

std::uint64_t ProblemLog::count(ProblemKind kind) const
{
    const Problem* found = find(kind);
    return found ? found->count : 0;
}

std::uint64_t ProblemLog::total() const
{
    std::uint64_t sum = 0;
    for (const Problem& problem : m_problems)
        sum += problem.count;
    return sum;
}

} // namespace tickscope
