#pragma once

#include <array>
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

/// Every distinct name of a trace, once. Any thread may intern; a name can be read without a lock by whoever
/// was given its id, and its text never moves.
class NameTable {
public:
    NameTable();

    NameId intern(std::string_view text);
    std::string_view operator[](NameId id) const;
    std::size_t size() const { return m_count; }

private:
    struct Slot {
        std::uint32_t hash = 0;
        NameId idPlusOne = 0;
    };

    NameId store(std::string_view text);
    void growSlots();

    std::mutex m_mutex;
    std::vector<Slot> m_slots;
    /// Segments of doubling size, so that readers never meet a reallocation.
    std::array<std::vector<std::string_view>, 27> m_segments;
    std::deque<std::string> m_blocks;
    NameId m_count = 0;
};

/// One thread's lock-free shortcut to the names that it met lately.
class NameCache {
public:
    explicit NameCache(NameTable& table)
        : m_table(table)
    {
    }

    NameId intern(std::string_view text);
    /// Interns the two texts joined.
    NameId intern(std::string_view prefix, std::string_view text);
    std::string_view operator[](NameId id) const { return m_table[id]; }

private:
    struct Entry {
        std::string_view text;
        NameId id = emptyName;
    };

    NameTable& m_table;
    std::vector<Entry> m_entries = std::vector<Entry>(4096);
    std::string m_joined;
};

} // namespace tickscope
