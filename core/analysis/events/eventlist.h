#pragma once

#include "table/analysis.h"

#include <cstdint>
#include <vector>

namespace tickscope {

struct EventReference {
    /// The time on the axis that all traces share.
    Nanos time = 0;
    std::uint32_t trace = 0;
    /// The index into that trace's events.
    std::uint32_t index = 0;

    auto operator<=>(const EventReference&) const = default;
};

/// All that there is to show of one event.
struct EventDetails {
    struct Field {
        std::string name;
        std::string text;
        bool isNumber = false;
    };

    std::optional<std::uint32_t> cpu;
    std::optional<std::int64_t> pid;

    /// "cyclictest:165".
    std::string task;
    std::string flags;
    std::string name;
    EventText words;

    /// Its own.
    std::vector<Field> fields;
};

/// Throws FileError if the file has changed.
EventDetails readEvent(const Trace& trace, std::size_t index);

/// The events that --event and --where choose, of all open traces.
struct EventMatches {
    /// The indexes into each trace's events.
    std::vector<Column<std::uint32_t>> byTrace;

    /// Which of `width` columns across the view have a match, in O(width log n).
    std::vector<int> columnsIn(std::span<const PlacedTrace> traces, TimeRange view, int width) const;
};

/// Null if the options choose every event. Throws UsageError unless some trace has the names that they give.
std::shared_ptr<const EventMatches> findMatches(std::span<const PlacedTrace> traces, const Options& options,
                                                const Progress& progress);

/// The events of several traces in a range, merged by time, with no index of its own.
class EventList {
public:
    EventList() = default;

    /// With `matches`, only those.
    EventList(std::vector<PlacedTrace> traces, TimeRange range, std::shared_ptr<const EventMatches> matches = nullptr);

    std::size_t size() const { return m_size; }
    EventReference operator[](std::size_t position) const;
    /// Where the event is, or would be.
    std::size_t positionOf(const EventReference& event) const;
    /// The list as a table to export. Each row is read from the file when it is asked for.
    Table asTable() const;

private:
    class Rows;

    /// An event's rank is how many of its trace's matches come before it. With no filter, that is its index.
    std::size_t rankOf(std::size_t trace, std::size_t index) const;
    std::uint32_t indexAt(std::size_t trace, std::size_t rank) const;

    /// How many of one trace's listed events come before a time on the shared axis.
    std::size_t countBefore(std::size_t trace, Nanos time) const;
    Nanos timeAt(std::size_t position) const;

    std::vector<PlacedTrace> m_traces;
    TimeRange m_range;

    std::shared_ptr<const EventMatches> m_matches;

    /// For each trace, the ranks [first, last) of its events in the range.
    std::vector<std::pair<std::size_t, std::size_t>> m_ranks;
    std::size_t m_size = 0;
};

} // namespace tickscope
