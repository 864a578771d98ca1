#include "model/events.h"
#include <utility>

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

    struct TypedEntry : Entry {
        NameId typeName;
    };
    Column<TypedEntry> entries;
    forEach(0, size(), [&](Entry entry) { entries.append({entry, m_typeNames[typeAt(entries.size())]}); });
    *this = EventIndex();
    std::ranges::stable_sort(entries, {}, &Entry::time);
    for (const TypedEntry& entry : entries)
        append(entry.time, entry.place, entry.typeName);
}

void EventIndex::merge(const EventIndex& other)
{
    if (other.empty())
        return;

    const EventIndex own = std::exchange(*this, {});
    const auto copy = [this](const EventIndex& from, std::size_t& next, std::size_t last) {
        from.forEach(next, last, [&](Entry entry) {
            append(entry.time, entry.place, from.m_typeNames[from.typeAt(next)]);
            ++next;
        });
    };

    std::size_t nextOwn = 0;
    std::size_t nextOther = 0;
    while (nextOther < other.size()) {
        copy(own, nextOwn, own.firstAtOrAfter(other[nextOther].time + 1));
        copy(other, nextOther, nextOwn < own.size() ? other.firstAtOrAfter(own[nextOwn].time) : other.size());
    }
    copy(own, nextOwn, own.size());
}

void EventIndex::appendUnusualType(NameId name)
{
    if (name >= m_typePlusOneByName.size())
        m_typePlusOneByName.resize(name + 1);
    if (m_typePlusOneByName[name] == 0) {
        m_typeNames.push_back(name);
        m_firstOfType.push_back(std::uint32_t(m_types.size()));
        m_typePlusOneByName[name] = EventType(m_typeNames.size());
    }

    const EventType type = m_typePlusOneByName[name] - 1;
    if (type >= outOfRange)
        m_largeTypes.append({std::uint32_t(m_types.size()), type});
    m_types.append(std::uint16_t(std::min<EventType>(type, outOfRange)));
}

EventType EventIndex::largeTypeAt(std::size_t index) const
{
    return m_largeTypes[m_largeTypes.partitionPoint([&](const LargeType& large) { return large.event < index; })].type;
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

} // namespace tickscope
