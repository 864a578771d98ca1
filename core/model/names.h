#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

/// Ids depend on which thread met a name first, so nothing may be ordered by them.
using NameId = std::uint32_t;
constexpr NameId emptyName = 0;

/// Every distinct name of a trace, once. Any thread may intern, and only a new name takes a lock. A name can be read by
/// whoever was given its id, and its text never moves.
class NameTable {
public:
    NameTable();

    NameId intern(std::string_view text);
    /// Interns the two texts joined.
    NameId intern(std::string_view prefix, std::string_view text);

    std::string_view operator[](NameId id) const
    {
        const auto [segment, index] = segmentAndIndex(id);
        return m_segments[segment][index];
    }

    std::size_t size() const { return m_count; }

private:
    struct Slot {
        std::uint32_t hash = 0;
        NameId idPlusOne = 0;
    };
    using Slots = std::vector<std::atomic<Slot>>;

    /// Where a search ended: at the text's slot, or else at an empty one.
    struct Found {
        std::size_t at;
        NameId idPlusOne;
    };

    static constexpr unsigned firstSegmentBits = 6;

    static std::pair<std::size_t, std::size_t> segmentAndIndex(NameId id)
    {
        const std::uint64_t position = std::uint64_t(id) + (1U << firstSegmentBits);
        const auto bits = unsigned(std::bit_width(position) - 1);
        return {bits - firstSegmentBits, position - (std::uint64_t{1} << bits)};
    }

    Found find(const Slots& slots, std::string_view text, std::uint32_t hash) const;
    NameId add(std::string_view text, std::uint32_t hash);
    NameId store(std::string_view text);
    void growSlots();

    /// The last of m_slotsBySize.
    std::atomic<const Slots*> m_slots;
    /// Segments of doubling size, so that readers never meet a reallocation.
    std::array<std::vector<std::string_view>, 27> m_segments;

    /// Guards the members below.
    std::mutex m_mutex;
    /// The smaller tables are kept, as another thread may still be searching one.
    std::deque<Slots> m_slotsBySize;
    std::deque<std::string> m_blocks;
    NameId m_count = 0;
};

} // namespace tickscope
