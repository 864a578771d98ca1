#pragma once

#include "model/time.h"

#include <string_view>
#include <vector>

namespace tickscope {

struct Problem {
    std::string kind;
    std::uint64_t count = 0;
    /// 0 where there is no line to name, as in a binary file.
    std::uint64_t firstLine = 0;
    /// About the first of them.
    std::string message;
    std::optional<Nanos> time;
};

/// Everything that was skipped, lost or repaired while a trace was read, counted by kind.
class ProblemLog {
public:
    void add(Problem problem);
    void note(std::string_view kind, std::uint64_t line, std::string_view message, std::optional<Nanos> time = {});
    /// Counts a line that the format cannot use, and quotes the first.
    void skipLine(std::uint64_t line, std::string_view text);
    /// Takes in the log of a later part of the input, whose lines were counted from 1.
    void merge(const ProblemLog& other, std::uint64_t linesBefore);

    const std::vector<Problem>& all() const { return m_problems; }
    std::uint64_t count(std::string_view kind) const;
    std::uint64_t total() const;

private:
    Problem* find(std::string_view kind);

    std::vector<Problem> m_problems;
};

namespace problem {
constexpr std::string_view skippedLine = "skipped-line";
constexpr std::string_view lostEvents = "lost-events";
constexpr std::string_view damagedFile = "damaged-file";
constexpr std::string_view cutLine = "cut-line";
constexpr std::string_view wildTimestamp = "wild-timestamp";
constexpr std::string_view unmatchedExit = "unmatched-exit";
constexpr std::string_view incompleteCall = "incomplete-call";

/// Whether a problem of that kind means that the trace lacks events which happened.
bool isLoss(std::string_view kind);
} // namespace problem

} // namespace tickscope
