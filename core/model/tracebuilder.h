#pragma once

#include "model/trace.h"
#include "model/track.h"

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <typeindex>

namespace tickscope {

/// Makes a Trace. A reader fills it, and the loader then takes the finished trace, which nothing can change.
/// Whatever it hands out stays at its address, so rows and legends may point to it.
class TraceBuilder {
public:
    /// The trace so far, for its plain facts: its unit, its advice, its source.
    Trace& draft() { return *m_trace; }
    NameTable& names() { return m_trace->names; }
    ProblemLog& problems() { return m_trace->problems; }
    EventIndex& events() { return m_trace->events; }
    StackTable& stacks() { return m_trace->stacks; }
    LineTally& lines() { return m_trace->lines; }

    void addFact(std::string name, std::string value);

    /// Throws FileError past limits::rows.
    RowId addRow(Row row);
    RowId addGroup(std::string name, std::optional<RowId> parent = std::nullopt, bool sortsChildren = false);

    /// Throws FileError if a reader is about to hold more of something than there may be rows.
    static void checkRowCount(std::size_t count);

    /// The trace owns its tracks. Any thread may add spans and counters.
    SpanTrack& addSpans(SpanTrack track = {});
    CounterTrack& addCounter();
    CallTrack& addCalls(CallTrack track = {});

    template <typename Item = Span>
    Track<Item> addTrack(SpanTrack track = {})
    {
        return Track<Item>(addSpans(std::move(track)));
    }

    /// Makes the track at its first use, which saves memory where most threads or CPUs never need theirs.
    template <typename Item>
    Track<Item>& addIfMissing(Track<Item>& track)
    {
        if (!track.exists())
            track = addTrack<Item>();
        return track;
    }

    const Legend* addLegend(Legend legend);

    /// A legend for spans whose value is their name.
    const Legend* addNameLegend(SpanStyle style);

    /// A legend for spans that are all the same thing.
    const Legend* addPlainLegend(SpanStyle style, const std::string& title);

    /// A format's own typed records, where its tables need more than tracks hold.
    template <typename Records>
    Records& addRecords()
    {
        const auto records = std::make_shared<Records>();
        m_trace->m_records[typeid(Records)] = records;
        return *records;
    }

    /// Widens the trace's range beyond the events' stamps, for an event that has a length.
    void extendRange(TimeRange covered);

    /// Makes the tracks so far ready for questions, after which they must not change. The first call also sets the
    /// trace's range, which later events and tracks do not widen.
    void finishTracks();

    /// Gives the counters of that kind and unit one scale. It finishes the tracks.
    void shareAxis(RowKind kind, ValueUnit unit);

    /// Drops everything but the names, whose ids stay, for a reader that must begin again.
    void startOver();

    TracePointer finish(const TraceDisposal& dispose = {}) &&;

private:
    /// How many tracks of each kind there are.
    struct TrackCounts {
        std::size_t spans = 0;
        std::size_t counters = 0;
        std::size_t calls = 0;
    };

    void settleRange();
    void findBusyRange();

    std::unique_ptr<Trace> m_trace = std::make_unique<Trace>();
    std::mutex m_tracksMutex;
    std::optional<TimeRange> m_range;
    /// Unset until finishTracks() is first called.
    std::optional<TrackCounts> m_finished;
};

} // namespace tickscope
