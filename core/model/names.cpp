#include "model/names.h"

#include "base/hash.h"

#include <algorithm>

namespace tickscope {

namespace {

constexpr std::size_t firstSlotCount = 256;
constexpr std::size_t textBlockBytes = 32 << 10;

} // namespace

NameTable::NameTable()
{
    m_slots = &m_slotsBySize.emplace_back(firstSlotCount);
    intern("");
}

inline NameTable::Found NameTable::find(const Slots& slots, std::string_view text, std::uint32_t hash) const
{
    const std::size_t mask = slots.size() - 1;
    for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
        const Slot slot = slots[at].load(std::memory_order_acquire);
        if (slot.idPlusOne == 0 || (slot.hash == hash && (*this)[slot.idPlusOne - 1] == text))
            return {at, slot.idPlusOne};
    }
}

NameId NameTable::intern(std::string_view text)
{
    const auto hash = std::uint32_t(hashText(text));
    const Found found = find(*m_slots.load(std::memory_order_acquire), text, hash);
    return found.idPlusOne != 0 ? found.idPlusOne - 1 : add(text, hash);
}

NameId NameTable::intern(std::string_view prefix, std::string_view text)
{
    std::array<char, 256> joined;
    if (prefix.size() + text.size() > joined.size())
        return intern(std::string(prefix).append(text));
    std::ranges::copy(text, std::ranges::copy(prefix, joined.begin()).out);
    return intern({joined.data(), prefix.size() + text.size()});
}

NameId NameTable::add(std::string_view text, std::uint32_t hash)
{
    const std::scoped_lock lock(m_mutex);
    if (std::size_t(m_count) * 2 > m_slotsBySize.back().size())
        growSlots();

    // Another thread may have added it since the search.
    Slots& slots = m_slotsBySize.back();
    const Found found = find(slots, text, hash);
    if (found.idPlusOne != 0)
        return found.idPlusOne - 1;

    const NameId id = store(text);
    slots[found.at].store({hash, id + 1}, std::memory_order_release);
    return id;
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
    const Slots& old = m_slotsBySize.back();
    Slots& slots = m_slotsBySize.emplace_back(old.size() * 2);
    const std::size_t mask = slots.size() - 1;
    for (const std::atomic<Slot>& entry : old) {
        const Slot slot = entry.load(std::memory_order_relaxed);
        if (slot.idPlusOne == 0)
            continue;
        std::size_t at = slot.hash & mask;
        while (slots[at].load(std::memory_order_relaxed).idPlusOne != 0)
            at = (at + 1) & mask;
        slots[at].store(slot, std::memory_order_relaxed);
    }
    m_slots.store(&slots, std::memory_order_release);
}

} // namespace tickscope
