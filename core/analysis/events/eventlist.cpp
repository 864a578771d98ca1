#include "analysis/events/eventlist.h"

#include "analysis/events/choice.h"
#include "analysis/events/questions.h"
#include "base/text.h"

#include <algorithm>
#include <exception>

namespace tickscope {

EventDetails readEvent(const Trace& trace, std::size_t index)
{
    EventView event(trace);
    event.moveTo(index);
    const EventFields& fields = event.fields();
    EventDetails details{.cpu = fields.cpu,
                         .pid = fields.pid,
                         .task = event.threadTitle(),
                         .flags = std::string(fields.flags),
                         .name = std::string(event.typeName())};

    const Fields& own = *fields.own;
    for (std::size_t place = 0; place < own.size(); ++place)
        details.fields.push_back(
            {std::string(own.nameAt(place)), std::string(own.textAt(place)), own.valueAt(place).has_value()});
    details.words = event.words();
    return details;
}

std::vector<int> EventMatches::columnsIn(std::span<const PlacedTrace> traces, TimeRange view, int width) const
{
    std::vector<int> columns;
    const Wide length = std::max<Nanos>(1, view.length());
    for (std::size_t trace = 0; trace < byTrace.size() && width > 0; ++trace) {
        const EventIndex& events = traces[trace].trace->events;
        const Column<std::uint32_t>& matches = byTrace[trace];
        const TimeRange own = view.shifted(-traces[trace].offset);
        std::size_t rank = 0;
        for (Nanos from = own.begin; from <= own.end;) {
            const std::size_t first = events.indexesIn({from, from}).first;
            rank = matches.gallop(rank, [first](std::uint32_t index) { return index < first; });
            if (rank == matches.size() || events[matches[rank]].time > own.end)
                break;

            const Wide column = (events[matches[rank]].time - own.begin) * Wide(width) / length;
            columns.push_back(int(column));
            from = own.begin + Nanos(((column + 1) * length + width - 1) / width);
        }
    }
    return columns;
}

std::shared_ptr<const EventMatches> findMatches(std::span<const PlacedTrace> traces, const Options& options,
                                                const Progress& progress)
{
    if (options.list(eventOption).empty() && trimmed(options.text(whereOption)).empty())
        return nullptr;

    auto matches = std::make_shared<EventMatches>();
    std::vector<std::exception_ptr> refusals;
    for (const PlacedTrace& placed : traces) {
        const Trace& trace = *placed.trace;
        try {
            const EventChoice choice(trace, withEventsOf(trace, traces, options), progress);
            matches->byTrace.push_back(findMatches(trace, choice, {0, trace.events.size()}, progress));
        } catch (const MissingName&) {
            refusals.push_back(std::current_exception());
            matches->byTrace.emplace_back();
        }
    }
    if (!refusals.empty() && refusals.size() == traces.size())
        std::rethrow_exception(refusals.front());
    return matches;
}

EventList::EventList(std::vector<PlacedTrace> traces, TimeRange range, std::shared_ptr<const EventMatches> matches)
    : m_traces(std::move(traces))
    , m_range(range)
    , m_matches(std::move(matches))
{
    for (std::size_t trace = 0; trace < m_traces.size(); ++trace) {
        const auto [first, last] = m_traces[trace].trace->events.indexesIn(range.shifted(-m_traces[trace].offset));
        m_ranks.emplace_back(rankOf(trace, first), rankOf(trace, last));
        m_size += m_ranks.back().second - m_ranks.back().first;
    }
}

std::size_t EventList::rankOf(std::size_t trace, std::size_t index) const
{
    if (!m_matches)
        return index;
    return m_matches->byTrace[trace].partitionPoint([index](std::uint32_t match) { return match < index; });
}

std::uint32_t EventList::indexAt(std::size_t trace, std::size_t rank) const
{
    return m_matches ? m_matches->byTrace[trace][rank] : std::uint32_t(rank);
}

std::size_t EventList::countBefore(std::size_t trace, Nanos time) const
{
    const auto [first, last] = m_ranks[trace];
    const Nanos own = time - m_traces[trace].offset;
    const std::size_t firstNotBefore = m_traces[trace].trace->events.indexesIn({own, own}).first;
    return std::clamp(rankOf(trace, firstNotBefore), first, last) - first;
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
        const std::uint32_t index = indexAt(0, m_ranks[0].first + position);
        return {m_traces[0].trace->events[index].time + m_traces[0].offset, 0, index};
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

    return {time, trace, indexAt(trace, m_ranks[trace].first + countBefore(trace, time) + position)};
}

std::size_t EventList::positionOf(const EventReference& event) const
{
    std::size_t position = 0;
    for (std::size_t trace = 0; trace < m_traces.size(); ++trace) {
        // The events of an earlier trace come first among those at the same time.
        const Nanos until = trace < event.trace ? event.time + 1 : event.time;
        std::size_t earlier = countBefore(trace, until);
        if (trace == event.trace) {
            const auto [first, last] = m_ranks[trace];
            earlier = std::max(earlier, std::clamp(rankOf(trace, event.index), first, last) - first);
        }
        position += earlier;
    }
    return position;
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
        const PlacedTrace& placed = m_list.m_traces[event.trace];
        const EventDetails details = readEvent(*placed.trace, event.index);
        const Cell time = placed.trace->hasStamps ? Cell(event.time) : Cell();

        Cells cells{time, integerCell(details.cpu), details.task, details.name, oneLineOf(details.words.text)};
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
