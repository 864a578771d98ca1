#include "model/events.h"

namespace tickscope {

void EventIndex::startBlock(Entry base)
{
    m_base = base;
    m_blocks.append({base, size()});
    m_deltas.append({0, 0});
}

void EventIndex::finish()
{
    if (m_ordered)
        return;
    Column<Entry> entries;
    forEach(0, size(), [&](Entry entry) { entries.append(entry); });
    *this = EventIndex();
    std::ranges::stable_sort(entries, {}, &Entry::time);
    for (const Entry& entry : entries)
        append(entry.time, entry.place);
}

std::size_t EventIndex::blockOf(std::size_t index) const
{
    return m_blocks.partitionPoint([&](const Block& block) { return block.firstEvent <= index; }) - 1;
}

EventIndex::Entry EventIndex::operator[](std::size_t index) const
{
    return decode(m_blocks[blockOf(index)], index);
}

TimeRange EventIndex::range() const
{
    return empty() ? TimeRange{} : TimeRange{(*this)[0].time, (*this)[size() - 1].time};
}

std::size_t EventIndex::firstAtOrAfter(Nanos time) const
{
    const std::size_t next = m_blocks.partitionPoint([&](const Block& block) { return block.base.time < time; });
    if (next == 0)
        return 0;
    const Block& block = m_blocks[next - 1];
    const Delta* end = next < m_blocks.size() ? &m_deltas[m_blocks[next].firstEvent] : m_deltas.end();
    const Delta* found = std::partition_point(&m_deltas[block.firstEvent], end,
                                              [&](const Delta& delta) { return block.base.time + delta.time < time; });
    return std::size_t(found - m_deltas.begin());
}

std::pair<std::size_t, std::size_t> EventIndex::indexesIn(TimeRange range) const
{
    return {firstAtOrAfter(range.begin), firstAtOrAfter(saturatingSum(range.end, 1))};
}

EventFields EventSource::readFields(Place place) const
{
    const EventText text = read(place);
    EventFields event{.type = text.name};
    for (const auto& [name, value] : text.arguments)
        event.fields.add(event.fields.keep(name), event.fields.keep(value));
    return event;
}

EventSource::Cursor EventSource::cursor() const
{
    return [this, text = std::string()](Place place) mutable -> std::string_view {
        text = read(place).source;
        return text;
    };
}

} // namespace tickscope
