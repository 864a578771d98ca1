#include "model/events.h"

#include "base/sorting.h"

#include <utility>

namespace tickscope {

EventType EventIndex::addType(NameId name)
{
    if (name >= m_typePlusOneByName.size())
        m_typePlusOneByName.resize(name + 1);
    m_typeNames.push_back(name);
    m_firstOfType.push_back(std::uint32_t(size()));
    m_typePlusOneByName[name] = EventType(m_typeNames.size());
    return EventType(m_typeNames.size() - 1);
}

void EventIndex::appendFrom(const EventIndex& other, const IndexedEvent& event)
{
    append(event.time, event.place, other.m_typeNames[event.type]);
}

void EventIndex::finish()
{
    if (m_ordered)
        return;

    const EventIndex unordered = std::exchange(*this, {});
    for (const std::uint64_t index : stableOrderOf(unordered.m_events, &IndexedEvent::time))
        appendFrom(unordered, unordered.m_events[index]);
}

void EventIndex::merge(const EventIndex& other)
{
    if (other.empty())
        return;

    const EventIndex own = std::exchange(*this, {});
    auto next = other.m_events.begin();
    own.m_events.forEach(0, own.size(), [&](const IndexedEvent& event) {
        for (; next != other.m_events.end() && (*next).time < event.time; ++next)
            appendFrom(other, *next);
        appendFrom(own, event);
    });
    for (; next != other.m_events.end(); ++next)
        appendFrom(other, *next);
}

EventIndex::Entry EventIndex::operator[](std::size_t index) const
{
    const IndexedEvent event = m_events[index];
    return {event.time, event.place};
}

TimeRange EventIndex::range() const
{
    return empty() ? TimeRange{} : TimeRange{(*this)[0].time, (*this)[size() - 1].time};
}

std::pair<std::size_t, std::size_t> EventIndex::indexesIn(TimeRange range) const
{
    return {m_events.seek(range.begin), m_events.seekPast(range.end)};
}

} // namespace tickscope
