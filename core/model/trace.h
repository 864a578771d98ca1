#pragma once

#include "model/events.h"
#include "model/problems.h"
#include "model/row.h"

#include <memory>
#include <mutex>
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

/// A loaded trace. A reader fills it and calls finish(); from then on it is const, and any thread may read it.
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
    /// The part to show first: all of it, unless a wild stamp would squash the rest.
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
    /// Why the tables are empty, where advice to record more events would be wrong.
    std::string advice;
    /// The unit of Call::duration; unset where the source has the calls' shapes alone.
    std::optional<std::int64_t> callTicksPerSecond = nanosPerSecond;
    /// For `info`: CPUs, tracer, clock.
    std::vector<Fact> facts;

    NameTable names;
    ProblemLog problems;
    LineTally lines;
    EventIndex events;
    /// Null unless the loader was asked to keep the source.
    std::unique_ptr<EventSource> source;
    /// False if it came from a pipe.
    bool isReloadable = true;
    /// The other files that it was read from, such as a recording's parts.
    std::vector<std::string> otherFiles;
    /// Whether the file on disk is no longer the one that was loaded. May be unset.
    std::function<bool()> fileChanged;

    /// A parent comes before the rows beneath it.
    std::vector<Row> rows;
    FlowFinder findFlows;

    /// Throws FileError past limits::rows.
    RowId addRow(Row row);
    RowId addGroup(std::string name, std::optional<RowId> parent = std::nullopt, bool sortsChildren = false);
    /// Throws FileError if a reader is about to hold more of something than there may be rows.
    static void checkRowCount(std::size_t count);

    /// The trace owns its tracks, and finishes them. Any thread may add spans and counters.
    SpanTrack& addSpans(SpanTrack track = {});
    CounterTrack& addCounter();
    CallTrack& addCalls() { return m_callTracks.emplace_back(); }
    const Legend* addLegend(Legend legend) { return &m_legends.emplace_back(std::move(legend)); }
    /// A legend for spans whose value is their name.
    const Legend* addNameLegend(Ink ink);
    /// A legend for spans that are all the same thing.
    const Legend* addPlainLegend(Ink ink, const std::string& title);

    /// A format's own typed records, where its tables need more than tracks hold.
    template <typename Records>
    Records& addRecords()
    {
        auto records = std::make_shared<Records>();
        m_records[typeid(Records)] = records;
        return *records;
    }

    template <typename Records>
    const Records* records() const
    {
        const auto found = m_records.find(typeid(Records));
        return found == m_records.end() ? nullptr : static_cast<const Records*>(found->second.get());
    }

    /// Widens the range beyond the events' stamps, for an event that has a length.
    void extendRange(TimeRange covered) { m_extent = m_extent ? m_extent->united(covered) : covered; }
    void finish();

    bool hasCalls() const { return !m_callTracks.empty(); }
    Nanos callNanos(Wide ticks, std::int64_t count = 1) const;
    /// For people: "10.00 µs", or where the source counts cycles, "10.00 µs (2,400 cycles at 240 MHz, assumed)".
    std::string describeCallTime(Wide ticks, std::int64_t count = 1) const;
    /// What must be said wherever its times are shown: "reconstructed" or "at 240 MHz, assumed". Mostly empty.
    std::string timeCaveat() const;
    Description describeCall(const Row& row, std::size_t index) const;

private:
    void findBusyRange();

    std::mutex m_tracksMutex;
    std::deque<SpanTrack> m_spanTracks;
    std::deque<CounterTrack> m_counterTracks;
    std::deque<CallTrack> m_callTracks;
    std::deque<Legend> m_legends;
    std::unordered_map<std::type_index, std::shared_ptr<void>> m_records;
    std::optional<TimeRange> m_extent;
};

using TracePointer = std::shared_ptr<const Trace>;

} // namespace tickscope
