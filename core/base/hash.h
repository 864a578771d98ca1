#pragma once

#include "base/time.h"

#include <cstdint>
#include <cstring>
#include <string_view>

namespace tickscope {

template <typename T>
T loadUnaligned(const void* bytes)
{
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

inline std::uint64_t mixHash(std::uint64_t a, std::uint64_t b)
{
    __extension__ const auto product =
        static_cast<unsigned __int128>(a ^ 0x9e3779b97f4a7c15) * (b ^ 0xd1b54a32d192ed03);
    return std::uint64_t(product) ^ std::uint64_t(product >> 64);
}

/// Sixteen bytes a multiplication, for the short texts of a trace.
inline std::uint64_t hashText(std::string_view text)
{
    const char* data = text.data();
    const std::size_t size = text.size();
    const auto word = [data](std::size_t at) { return loadUnaligned<std::uint64_t>(data + at); };
    if (size >= 4 && size < 8)
        return mixHash(std::uint64_t(loadUnaligned<std::uint32_t>(data)) << 32
                           | loadUnaligned<std::uint32_t>(data + size - 4),
                       size);
    if (size < 8) {
        std::uint64_t bytes = 0;
        for (const char c : text)
            bytes = bytes << 8 | static_cast<unsigned char>(c);
        return mixHash(bytes, size);
    }
    std::uint64_t hash = size;
    for (std::size_t at = 0; at + 16 < size; at += 16)
        hash = mixHash(word(at), word(at + 8) ^ hash);
    return mixHash(word(size < 16 ? 0 : size - 16), word(size - 8) ^ hash);
}

struct TextHash {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const { return hashText(text); }
};

} // namespace tickscope
