#pragma once

#include "base/time.h"
#include "model/events.h"

#include <cstdint>
#include <functional>
#include <string_view>
#include <variant>
#include <vector>

namespace tickscope {

/// A handle for one kind of problem. Declare it as a constant beside the code that finds it, or in `problem` below if
/// several readers do.
class ProblemKind {
public:
    constexpr explicit ProblemKind(std::string_view name)
        : m_name(name)
    {
    }

    /// The table `problems` shows this name and budgets refer to it, so it must not change.
    constexpr std::string_view name() const { return m_name; }
    bool operator==(const ProblemKind&) const = default;

private:
    std::string_view m_name;
};

struct Problem {
    ProblemKind kind;
    std::uint64_t count = 0;
    /// 0 where there is no line to name, as in a binary file.
    std::uint64_t firstLine = 0;
    /// The message and the time are those of the first occurrence.
    std::string message;
    std::optional<Nanos> time;
};

/// Says that the trace lacks events which happened, and where they would have been.
struct Loss {
    struct Anywhere {};
    /// The file stops early, and its events are in order of time.
    struct AfterLastEvent {};
    /// A damaged line, whose events lay between those of the lines around it.
    struct AtLine {
        Place place = 0;
        /// Whether nothing in it shows that it was an event. Above the first or below the last, it is then no loss.
        bool mayBeTitle = false;
    };
    /// A TimeRange leaves out its ends, which are events that the trace has.
    using Extent = std::variant<Anywhere, AfterLastEvent, AtLine, TimeRange>;

    /// Which figures it puts in doubt.
    enum class Of : std::uint8_t { Anything, Waits, Interrupts, Calls };

    /// The extent of one event that was lost at that time.
    static TimeRange moment(Nanos time) { return {time - 1, time + 1}; }

    /// An entry at that time whose exit never came, though the trace went on.
    static Loss ofExit(ProblemKind kind, Nanos entry, std::uint64_t line, Of what)
    {
        return {kind, moment(entry), line, what};
    }

    /// The kind of the problem that tells the user about this loss.
    ProblemKind kind;
    Extent extent;
    std::uint64_t line = 0;
    Of what = Of::Anything;
};

/// Everything that was skipped, lost or repaired while a trace was read, counted by kind.
class ProblemLog {
public:
    void add(Problem problem);
    void note(ProblemKind kind, std::uint64_t line, std::string_view message, std::optional<Nanos> time = {});
    /// Counts a line that the format cannot use, and quotes the first.
    void skipLine(std::uint64_t line, std::string_view text);
    /// Notes a problem that means that events are missing.
    void noteLoss(const Loss& loss, std::string_view message, std::optional<Nanos> time = {});
    /// Adds a loss whose problem has been noted already.
    void addLoss(const Loss& loss) { m_losses.push_back(loss); }
    void dropLosses(const std::function<bool(const Loss&)>& isHarmless) { std::erase_if(m_losses, isHarmless); }
    /// Takes in the log of a later part of the input, whose lines were counted from 1.
    void merge(const ProblemLog& other, std::uint64_t linesBefore);

    const std::vector<Problem>& all() const { return m_problems; }
    const std::vector<Loss>& losses() const { return m_losses; }
    /// Null if there is none of that kind.
    const Problem* find(ProblemKind kind) const;
    std::uint64_t count(ProblemKind kind) const;
    std::uint64_t total() const;

private:
    Problem* findToChange(ProblemKind kind);

    std::vector<Problem> m_problems;
    std::vector<Loss> m_losses;
};

namespace problem {
constexpr ProblemKind skippedLine{"skipped-line"};
constexpr ProblemKind lostEvents{"lost-events"};
constexpr ProblemKind damagedFile{"damaged-file"};
constexpr ProblemKind outOfOrder{"out-of-order"};
constexpr ProblemKind cutLine{"cut-line"};
constexpr ProblemKind wildTimestamp{"wild-timestamp"};
constexpr ProblemKind bufferOverrun{"buffer-overrun"};
constexpr ProblemKind malformedEvent{"malformed-event"};
constexpr ProblemKind unknownRecord{"unknown-record"};
constexpr ProblemKind unmatchedExit{"unmatched-exit"};
constexpr ProblemKind unmatchedStart{"unmatched-start"};
constexpr ProblemKind unmatchedEnd{"unmatched-end"};
constexpr ProblemKind noCpuColumn{"no-cpu-column"};
constexpr ProblemKind incompleteCall{"incomplete-call"};
constexpr ProblemKind missingSwitch{"missing-switch"};
constexpr ProblemKind skippedStart{"skipped-start"};
/// A cut has this name as a comment or as metadata where its original lacked events in a way that it cannot show.
constexpr ProblemKind lostInOriginal{"lost-in-original"};
} // namespace problem

} // namespace tickscope
