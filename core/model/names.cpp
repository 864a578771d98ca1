#include "model/names.h"

#include "base/hash.h"

#include <bit>

namespace tickscope {

namespace {

constexpr unsigned firstSegmentBits = 6;
constexpr std::size_t firstSlotCount = 256;
constexpr std::size_t textBlockBytes = 32 << 10;

std::pair<std::size_t, std::size_t> segmentAndIndex(NameId id)
{
    const std::uint64_t position = std::uint64_t(id) + (1U << firstSegmentBits);
    const auto bits = unsigned(std::bit_width(position) - 1);
    return {bits - firstSegmentBits, position - (std::uint64_t{1} << bits)};
}

} // namespace

NameTable::NameTable()
    : m_slots(firstSlotCount)
{
    intern("");
}

NameId NameTable::intern(std::string_view text)
{
    const auto hash = std::uint32_t(hashText(text));
    const std::scoped_lock lock(m_mutex);
    if (std::size_t(m_count) * 2 > m_slots.size())
        growSlots();
    for (std::size_t at = hash;; ++at) {
        Slot& slot = m_slots[at & (m_slots.size() - 1)];
        if (slot.idPlusOne == 0)
            slot = {hash, store(text) + 1};
        if (slot.hash == hash && (*this)[slot.idPlusOne - 1] == text)
            return slot.idPlusOne - 1;
    }
}

std::string_view NameTable::operator[](NameId id) const
{
    const auto [segment, index] = segmentAndIndex(id);
    return m_segments[segment][index];
}

NameId NameTable::store(std::string_view text)
{
    if (m_blocks.empty() || m_blocks.back().capacity() - m_blocks.back().size() < text.size())
        m_blocks.emplace_back().reserve(std::max(text.size(), textBlockBytes));
    std::string& block = m_blocks.back();
    block += text;

    const auto [segment, index] = segmentAndIndex(m_count);
    if (index == 0)
        m_segments[segment].resize(std::size_t{1} << (segment + firstSegmentBits));
    m_segments[segment][index] = std::string_view(block).substr(block.size() - text.size());
    return m_count++;
}

void NameTable::growSlots()
{
    std::vector<Slot> slots(m_slots.size() * 2);
    for (const Slot& slot : m_slots) {
        if (slot.idPlusOne == 0)
            continue;
        std::size_t at = slot.hash;
        while (slots[at & (slots.size() - 1)].idPlusOne != 0)
            ++at;
        slots[at & (slots.size() - 1)] = slot;
    }
    m_slots = std::move(slots);
}

NameId NameCache::intern(std::string_view text)
{
    Entry& entry = m_entries[hashText(text) & (m_entries.size() - 1)];
    if (entry.text != text) {
        entry.id = m_table.intern(text);
        entry.text = m_table[entry.id];
    }
    return entry.id;
}

NameId NameCache::intern(std::string_view prefix, std::string_view text)
{
    m_joined.assign(prefix).append(text);
    return intern(m_joined);
}

} // namespace tickscope
