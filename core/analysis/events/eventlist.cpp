#include "analysis/events/eventlist.h"

#include "base/text.h"
#include "model/kernel/records.h"

#include <fmt/format.h>

#include <algorithm>

namespace tickscope {

std::string_view bodyOf(const EventText& event)
{
    return event.text.empty() && event.name.empty() ? trimmed(event.source) : event.text;
}

EventText readEvent(const Trace& trace, std::size_t index)
{
    const auto [time, place] = trace.events[index];
    EventText event = trace.source ? trace.source->read(place) : EventText{};
    const auto* records = trace.records<kernel::Records>();
    if (!records || !event.unnamedPid)
        return event;

    if (const auto* thread = records->threadWithPid(*event.unnamedPid, time))
        event.task = fmt::format("{}:{}", trace.names[thread->name], thread->pid);
    return event;
}

EventList::EventList(std::vector<PlacedTrace> traces, TimeRange range)
    : m_traces(std::move(traces))
    , m_range(range)
{
    for (const PlacedTrace& placed : m_traces) {
        const auto [first, last] = placed.trace->events.indexesIn(range.shifted(-placed.offset));
        m_indexes.emplace_back(first, last);
        m_size += last - first;
    }
}

std::size_t EventList::countBefore(std::size_t trace, Nanos time) const
{
    const auto [first, last] = m_indexes[trace];
    const Nanos own = time - m_traces[trace].offset;
    const std::size_t firstNotBefore = m_traces[trace].trace->events.indexesIn({own, own}).first;
    return std::clamp(firstNotBefore, first, last) - first;
}

/// Bisects for the latest time before which there are no more than `position` events.
Nanos EventList::timeAt(std::size_t position) const
{
    Nanos earliest = m_range.begin;
    Nanos latest = m_range.end;
    while (earliest < latest) {
        const Nanos middle = latest - (latest - earliest) / 2;
        if (positionOf({middle}) <= position)
            earliest = middle;
        else
            latest = middle - 1;
    }
    return earliest;
}

EventReference EventList::operator[](std::size_t position) const
{
    if (m_traces.size() == 1) {
        const std::size_t index = m_indexes[0].first + position;
        return {m_traces[0].trace->events[index].time + m_traces[0].offset, 0, std::uint32_t(index)};
    }

    // Events at the same time are in the order of their traces.
    const Nanos time = timeAt(position);
    position -= positionOf({time});
    std::uint32_t trace = 0;
    for (; trace + 1 < m_traces.size(); ++trace) {
        const std::size_t simultaneous = countBefore(trace, time + 1) - countBefore(trace, time);
        if (position < simultaneous)
            break;
        position -= simultaneous;
    }

    return {time, trace, std::uint32_t(m_indexes[trace].first + countBefore(trace, time) + position)};
}

std::size_t EventList::positionOf(const EventReference& event) const
{
    std::size_t position = 0;
    for (std::size_t trace = 0; trace < m_traces.size(); ++trace) {
        // The events of an earlier trace come first among those at the same time.
        const Nanos until = trace < event.trace ? event.time + 1 : event.time;
        std::size_t earlier = countBefore(trace, until);
        if (trace == event.trace) {
            const auto [first, last] = m_indexes[trace];
            earlier = std::max(earlier, std::clamp<std::size_t>(event.index, first, last) - first);
        }
        position += earlier;
    }
    return position;
}

EventText EventList::textOf(const EventReference& event) const
{
    return readEvent(*m_traces[event.trace].trace, event.index);
}

class EventList::Rows : public TableRows {
public:
    explicit Rows(EventList list)
        : m_list(std::move(list))
    {
    }

    std::size_t size() const override { return m_list.size(); }

    Cells cells(std::size_t row) const override
    {
        const EventReference event = m_list[row];
        const EventText text = m_list.textOf(event);
        const PlacedTrace& placed = m_list.m_traces[event.trace];
        const Cell time = placed.trace->hasStamps ? Cell(event.time) : Cell();

        Cells cells{time, integerCell(text.cpu), text.task, text.name, textCell(bodyOf(text))};
        if (m_list.m_traces.size() > 1)
            cells.emplace_back(placed.name());
        return cells;
    }

private:
    EventList m_list;
};

Table EventList::asTable() const
{
    Table table{.name = "events",
                .columns = {{"time_s", {"Time", "The event's stamp"}, Unit::Timestamp},
                            {"cpu", {"CPU", "Where it was logged"}, Unit::Id},
                            {"task", {"Task", "Who was running"}},
                            {"name", {"Event", "Its type"}},
                            {"text", {"Text", "What follows its name"}}},
                .rows = std::make_shared<Rows>(*this),
                .timeUnit = m_traces.empty() ? TimeUnit::Nanoseconds : m_traces.front().trace->unit};
    if (m_traces.size() > 1)
        table.columns.push_back(sourceColumn);
    return table;
}

} // namespace tickscope
