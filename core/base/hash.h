#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cstdint>
#include <string_view>

namespace tickscope {

/// Most texts are a few bytes long, for which a call into the library would cost as much as the hash.
[[gnu::flatten]] inline std::uint64_t hashText(std::string_view text)
{
    return XXH3_64bits(text.data(), text.size());
}

/// One hash of several numbers or hashes, which depends on their order.
template <typename... Numbers>
std::uint64_t combineHashes(Numbers... numbers)
{
    const std::array parts{std::uint64_t(numbers)...};
    return XXH3_64bits(parts.data(), sizeof parts);
}

/// Lets a map with texts as its keys be searched by a string_view.
struct TextHash {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const { return hashText(text); }
};

} // namespace tickscope
