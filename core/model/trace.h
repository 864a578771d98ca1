#pragma once

#include "model/events.h"
#include "model/problems.h"
#include "model/row.h"

#include <memory>
#include <string>
#include <typeindex>
#include <unordered_map>
#include <vector>

namespace tickscope {

/// What became of a text's lines. Those that are neither events nor structure are in the problems.
struct LineTally {
    std::uint64_t total = 0;
    /// Headers, comments, empty lines, stack frames and events that an earlier dump already had.
    std::uint64_t structure = 0;
};

/// A loaded trace. A TraceBuilder makes it and hands it out as const, so any thread may read it.
/// Rows and legends point into it, so it never moves.
class Trace : public std::enable_shared_from_this<Trace> {
public:
    Trace() = default;
    Trace(const Trace&) = delete;
    Trace& operator=(const Trace&) = delete;

    std::string path;
    std::string format;
    /// From the first event to the last.
    TimeRange range;
    /// The part to show first: all of it, unless a wild stamp or long pauses would squash what there is to see.
    TimeRange busyRange;
    TimeUnit unit = TimeUnit::Nanoseconds;
    /// False where the source has no stamps, and its calls were laid end to end. Such times only keep things in order:
    /// they are no moments, and a range has no real length.
    bool hasStamps = true;
    /// Set where the source counts cycles, and all its times follow from a clock rate.
    struct CycleClock {
        std::int64_t hertz = 0;
        /// Whether the rate is only the format's usual one, as the user has not given any.
        bool isAssumed = false;
    };
    std::optional<CycleClock> cycleClock;
    /// Whether it is a series of dumps of one function, whose shapes say more than their times do.
    bool isOfDumps = false;

    /// Why the tables are empty, where advice to record more events would be wrong.
    std::string advice;
    /// The unit of Call::duration; unset where the source has the calls' shapes alone.
    std::optional<std::int64_t> callTicksPerSecond = nanosPerSecond;
    /// The format's own facts, such as its CPUs, tracer and clock, which `info` lists.
    std::vector<Fact> facts;

    NameTable names;
    ProblemLog problems;
    LineTally lines;
    EventIndex events;
    StackTable stacks;
    /// "main.c:42" for an address in that function, or else empty. It reads a file, and is unset without symbols.
    std::function<std::string(std::uint64_t address, std::string_view function)> sourceLineAt;
    /// The times, in order, across which the clock did not run on, as at a reboot. No period reaches over one.
    std::vector<Nanos> clockBreaks;
    /// Null unless the loader was asked to keep the source.
    std::unique_ptr<const EventSource> source;
    /// False if it came from a pipe.
    bool isReloadable = true;
    /// The other files that it was read from, such as a recording's parts.
    std::vector<std::string> otherFiles;
    /// Those of them that the user gave beside `path`, and that a reload must give again.
    std::vector<std::string> parts;

    /// Whether the file on disk is no longer the one that was loaded. May be unset.
    std::function<bool()> fileChanged;

    /// A parent comes before the rows beneath it.
    std::vector<Row> rows;
    FlowFinder findFlows;

    /// A format's own typed records, where its tables need more than tracks hold. Null if it has none of that type.
    template <typename Records>
    const Records* records() const
    {
        const auto found = m_records.find(typeid(Records));
        return found == m_records.end() ? nullptr : static_cast<const Records*>(found->second.get());
    }

    /// Makes now, on all cores, what drawing its tracks would otherwise make when each is first shown.
    void prepareToDraw() const;

    bool hasCalls() const { return !m_callTracks.empty(); }
    Nanos callNanos(Wide ticks, std::int64_t count = 1) const;
    /// For people: "10.00 µs", or where the source counts cycles, "10.00 µs (2,400 cycles at 240 MHz, assumed)".
    std::string describeCallTime(Wide ticks, std::int64_t count = 1) const;
    /// What must be said wherever its times are shown: "reconstructed" or "at 240 MHz, assumed". Mostly empty.
    std::string timeCaveat() const;
    Description describeCall(const Row& row, std::size_t index) const;

private:
    friend class TraceBuilder;

    std::deque<SpanTrack> m_spanTracks;
    std::deque<CounterTrack> m_counterTracks;
    std::deque<CallTrack> m_callTracks;
    std::deque<Legend> m_legends;
    std::unordered_map<std::type_index, std::shared_ptr<const void>> m_records;
};

using TracePointer = std::shared_ptr<const Trace>;

/// Gets a trace that nothing points to any more. To free a large one takes longer than a frame, so a program may want
/// to choose when and where. If it is unset, the trace is freed at once.
using TraceDisposal = std::function<void(std::unique_ptr<const Trace>)>;

/// What a trace is: its format, range and event count, the format's own facts, and its problems. The file is left out.
std::vector<Fact> describeTrace(const Trace& trace);

} // namespace tickscope
