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
    if (const auto* thread = records && event.unnamedPid ? records->threadWithPid(*event.unnamedPid, time) : nullptr)
        event.task = fmt::format("{}:{}", trace.names[thread->name], thread->pid);
    return event;
}

EventList::EventList(std::vector<PlacedTrace> traces, TimeRange range)
    : m_traces(std::move(traces))
    , m_range(range)
{
    for (const PlacedTrace& placed : m_traces) {
        const auto [first, last] =
            m_indexes.emplace_back(placed.trace->events.indexesIn(range.shifted(-placed.offset)));
        m_size += last - first;
    }
}

std::size_t EventList::countBefore(std::size_t trace, Nanos time) const
{
    const auto [first, last] = m_indexes[trace];
    const Nanos own = time - m_traces[trace].offset;
    return std::clamp(m_traces[trace].trace->events.indexesIn({own, own}).first, first, last) - first;
}

EventReference EventList::operator[](std::size_t position) const
{
    if (m_traces.size() == 1) {
        const std::size_t index = m_indexes[0].first + position;
        return {m_traces[0].trace->events[index].time + m_traces[0].offset, 0, std::uint32_t(index)};
    }

    // The event's time is the latest before which there are no more than `position`.
    Nanos time = m_range.begin;
    for (Nanos latest = m_range.end; time < latest;) {
        const Nanos middle = latest - (latest - time) / 2;
        if (positionOf({middle}) <= position)
            time = middle;
        else
            latest = middle - 1;
    }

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
        const std::size_t earlier = countBefore(trace, event.time + (trace < event.trace ? 1 : 0));
        const auto [first, last] = m_indexes[trace];
        position += trace == event.trace ? std::max(earlier, std::clamp<std::size_t>(event.index, first, last) - first)
                                         : earlier;
    }

    return position;
}

EventText EventList::textOf(const EventReference& event) const
{
    return readEvent(*m_traces[event.trace].trace, event.index);
}

Table EventList::asTable() const
{
    Table table{.name = "events",
                .columns = {{"time_s", Unit::Timestamp}, {"cpu", Unit::Id}, {"task"}, {"name"}, {"text"}},
                .rowCount = m_size,
                .timeUnit = m_traces.empty() ? TimeUnit::Nanoseconds : m_traces.front().trace->unit};
    if (m_traces.size() > 1)
        table.columns.push_back({"source"});
    table.row = [list = *this](std::size_t position) {
        const EventReference event = list[position];
        const EventText text = list.textOf(event);
        const bool hasStamp = list.m_traces[event.trace].trace->hasStamps;
        Cells cells{hasStamp ? Cell(event.time) : Cell(), text.cpu ? integerCell(*text.cpu) : Cell(), text.task,
                    text.name, textCell(bodyOf(text))};
        if (list.m_traces.size() > 1)
            cells.emplace_back(list.m_traces[event.trace].name());
        return cells;
    };
    return table;
}

} // namespace tickscope
