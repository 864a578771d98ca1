#pragma once

#include "model/calltrack.h"
#include "model/tracebuilder.h"

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

namespace tickscope {

/// A call that has begun and not yet ended.
struct OpenCall {
    Nanos start = 0;
    NameId name = emptyName;

    /// The line of its entry in the file; 0 if the file has no lines.
    std::uint64_t line = 0;

    /// The entry's reading of the source's own clock, where that is finer than nanoseconds.
    std::int64_t ticks = 0;

    /// Its number in the track, which the tracker gives it.
    std::uint32_t number = 0;
};

/// Pairs the begins and the ends of one thread's nested calls, for every format. The format decides which open call
/// an end is meant for: the innermost, the one with its name, or the one at its depth.
class SliceTracker {
public:
    explicit SliceTracker(CallTrack& track)
        : m_track(&track)
    {
    }

    CallTrack& track() { return *m_track; }

    bool hasOpenCalls() const { return !m_open.empty(); }
    std::size_t depth() const { return m_open.size(); }
    const OpenCall& at(std::size_t depth) const { return m_open[depth].call; }
    const OpenCall& innermost() const { return m_open.back().call; }
    bool isOpen(NameId name) const;

    /// Opens a child of the innermost call. Throws FileError past limits::callDepth.
    void begin(const OpenCall& call)
    {
        Entry& entry = addEntry(call.start, call.name);
        entry.call.line = call.line;
        entry.call.ticks = call.ticks;
    }

    /// Ends the innermost call. Its duration is from its start to that time, unless one is given.
    void end(Nanos time, const std::optional<std::int64_t>& duration = std::nullopt);

    /// Ends a call and leaves those within it open, for a source whose simultaneous edges come in any order.
    void endAt(std::size_t depth, Nanos time);

    /// Ends the innermost call as incomplete, and returns it.
    OpenCall cutOff(Nanos time) { return cutOffAt(depth() - 1, time); }
    OpenCall cutOffAt(std::size_t depth, Nanos time);

    /// Cuts off the calls within the innermost one of that name, which must be open, and tells `onCutOff` of each.
    template <typename Listener>
    void cutOffWithin(NameId name, Nanos time, Listener onCutOff)
    {
        while (innermost().name != name)
            onCutOff(cutOff(time));
    }

private:
    struct Entry {
        OpenCall call;
        /// Whether it is in m_deepCounts.
        bool isCounted = false;
    };

    /// A call is filled in where it stays, which is much faster than to copy what has just been written in parts.
    Entry& addEntry(Nanos start, NameId name);
    void remove(std::size_t depth);

    CallTrack* m_track;
    std::vector<Entry> m_open;

    /// How many calls of each name are open, among those that began too deep to be searched one by one.
    std::unordered_map<NameId, std::size_t> m_deepCounts;
};

/// Ends the innermost call of that name, or of any if the name is empty. Those within it have lost their exits.
void endFunction(TraceBuilder& trace, SliceTracker& calls, NameId name, Nanos time);

/// Tells the user of an exit that no open call is there for.
void noteUnmatchedExit(TraceBuilder& trace, Nanos time, std::uint64_t line);

/// Tells the user of a call that was cut off.
void noteMissingExit(TraceBuilder& trace, const OpenCall& call, std::uint64_t line);

/// The same where the trace went on, which proves that the exit was lost.
void noteLostExit(TraceBuilder& trace, const OpenCall& call, std::uint64_t line);

} // namespace tickscope
