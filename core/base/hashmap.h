#pragma once

#include <tsl/robin_map.h>

#include <concepts>
#include <cstdint>

namespace tickscope {

/// Spreads numbers that differ in few bits over a table. It takes a few instructions, and is no use as a fingerprint.
template <typename... Numbers>
constexpr std::size_t scatter(Numbers... numbers)
{
    constexpr std::uint64_t goldenRatio = 0x9e3779b97f4a7c15;
    std::uint64_t hash = 0;
    ((hash = (hash ^ std::uint64_t(numbers)) * goldenRatio, hash ^= hash >> 32), ...);
    return std::size_t(hash * goldenRatio >> 32);
}

/// Hashes a number, or a key that has a hash() of its own.
struct KeyHash {
    std::size_t operator()(std::integral auto number) const { return scatter(number); }

    template <typename Key>
        requires(!std::integral<Key>)
    std::size_t operator()(const Key& key) const
    {
        return key.hash();
    }
};

/// For what is looked up for each event. It allocates nothing for an entry, so an insertion moves the others.
template <typename Key, typename Value, typename Hash = KeyHash>
using HashMap = tsl::robin_map<Key, Value, Hash>;

} // namespace tickscope
