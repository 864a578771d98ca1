#pragma once

#include "model/spantrack.h"

#include <cstdint>
#include <unordered_map>

namespace tickscope {

/// From a begin event to its end. One that is unmatched has no length.
struct Pair : Interval {
    /// What its table's row is about, as an index into a list that its owner keeps.
    std::uint32_t group = 0;
    bool isMatched = false;
};

/// Pairs begins with ends by a key, given them in order of time. An Item is a Pair with more members.
template <typename Item>
class Pairer {
public:
    /// A begin that is still open with this key stays unmatched.
    void begin(std::uint64_t key, Item item)
    {
        item.end = item.start;
        m_open[key] = m_items.size();
        m_items.append(item);
    }

    /// Leaves what is open with this key unmatched, as a second begin would.
    void abandon(std::uint64_t key) { m_open.erase(key); }

    /// Null if nothing is open with this key. The item stays where it is until the next begin().
    Item* end(std::uint64_t key, Nanos time)
    {
        const auto open = m_open.find(key);
        if (open == m_open.end())
            return nullptr;

        Item& item = m_items[open->second];
        m_open.erase(open);
        item.end = time;
        item.isMatched = true;
        return &item;
    }

    /// All of them, by their start. The end after a gap may belong to a begin that was lost, so it matches nothing.
    Column<Item> finish(const SpanTrack& gaps)
    {
        for (Item& item : m_items) {
            if (!gaps.empty() && gaps.cutsInto(item.range())) {
                item.end = item.start;
                item.isMatched = false;
            }
        }
        return std::move(m_items);
    }

private:
    Column<Item> m_items;
    std::unordered_map<std::uint64_t, std::size_t> m_open;
};

} // namespace tickscope
