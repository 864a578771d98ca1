#pragma once

#include <tsl/robin_map.h>

#include <concepts>
#include <cstdint>

namespace tickscope {

/// Spreads numbers that differ in few bits over a table. It takes a few instructions, and is no use as a fingerprint.
constexpr std::size_t scatter(std::integral auto first, std::integral auto second)
{
    constexpr std::uint64_t goldenRatio = 0x9e3779b97f4a7c15;
    constexpr std::uint64_t rootOfTwo = 0x6a09e667f3bcc909;
    const __uint128_t product = __uint128_t(std::uint64_t(first) ^ rootOfTwo) * (std::uint64_t(second) ^ goldenRatio);
    return std::size_t(product ^ product >> 64);
}

constexpr std::size_t scatter(std::integral auto number)
{
    return scatter(number, 0);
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
