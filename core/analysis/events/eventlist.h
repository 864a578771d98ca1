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

/// What follows an event's name, or all of one that has no parts.
std::string_view bodyOf(const EventText& event);

/// With the thread's name, where the source has only its pid. Throws FileError if the file has changed.
EventText readEvent(const Trace& trace, std::size_t index);

/// The events of several traces in a range, merged by time, with no index of its own.
class EventList {
public:
    EventList() = default;
    EventList(std::vector<PlacedTrace> traces, TimeRange range);

    std::size_t size() const { return m_size; }
    EventReference operator[](std::size_t position) const;
    /// Where the event is, or would be.
    std::size_t positionOf(const EventReference& event) const;
    /// Throws FileError if its file has changed.
    EventText textOf(const EventReference& event) const;
    /// The list as a table to export. Each row is read from the file when it is asked for.
    Table asTable() const;

private:
    class Rows;

    /// How many of one trace's listed events come before a time on the shared axis.
    std::size_t countBefore(std::size_t trace, Nanos time) const;
    Nanos timeAt(std::size_t position) const;

    std::vector<PlacedTrace> m_traces;
    TimeRange m_range;

    /// For each trace, the indexes [first, last) of its events in the range.
    std::vector<std::pair<std::size_t, std::size_t>> m_indexes;
    std::size_t m_size = 0;
};

} // namespace tickscope
