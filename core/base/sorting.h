#pragma once

#include "base/column.h"

#include <algorithm>
#include <cstdint>
#include <functional>

/// Stable sorts by a whole number, such as a time. They are several times faster than std::stable_sort.
namespace tickscope {

void sortNumbers(Column<std::int64_t>& numbers);

/// The indexes of the keys, from the least key to the greatest.
Column<std::uint64_t> stableOrderOf(Column<std::int64_t> keys);

template <typename Items, typename KeyOf>
Column<std::uint64_t> stableOrderOf(const Items& items, KeyOf keyOf)
{
    Column<std::int64_t> keys;
    keys.reserve(items.size());
    for (const auto& item : items)
        keys.append(std::invoke(keyOf, item));
    return stableOrderOf(std::move(keys));
}

/// Each item is moved once, and no copy of them all is made.
template <typename Items, typename KeyOf>
void sortStably(Items& items, KeyOf keyOf)
{
    if (std::ranges::is_sorted(items, {}, keyOf))
        return;

    Column<std::uint64_t> sources = stableOrderOf(items, keyOf);
    for (std::size_t start = 0; start < sources.size(); ++start) {
        if (sources[start] == start)
            continue;

        // The moves make a cycle, which ends at the place that wants its first item.
        auto first = std::move(items[start]);
        std::size_t place = start;
        for (; sources[place] != start; place = std::exchange(sources[place], place))
            items[place] = std::move(items[sources[place]]);
        items[place] = std::move(first);
        sources[place] = place;
    }
}

} // namespace tickscope
