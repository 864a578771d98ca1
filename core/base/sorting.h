#pragma once

#include "base/column.h"

#include <algorithm>
#include <cstdint>
#include <functional>

/// Stable sorts by a whole number, such as a time. They are several times faster than std::stable_sort.
namespace tickscope {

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

template <typename Item, typename KeyOf>
void sortStably(Column<Item>& items, KeyOf keyOf)
{
    if (std::ranges::is_sorted(items, {}, keyOf))
        return;

    const Column<std::uint64_t> order = stableOrderOf(items, keyOf);
    Column<Item> sorted;
    sorted.reserve(items.size());
    for (const std::uint64_t index : order)
        sorted.append(items[index]);
    items = std::move(sorted);
}

} // namespace tickscope
