#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace tickscope {

/// Reads a value in this machine's byte order from any address.
template <typename T>
T loadUnaligned(const void* bytes)
{
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

/// Reads eight bytes, of which the first is the least significant on any machine.
inline std::uint64_t loadLittleEndian(const void* bytes)
{
    const auto word = loadUnaligned<std::uint64_t>(bytes);
    return std::endian::native == std::endian::little ? word : __builtin_bswap64(word);
}

inline void storeLittleEndian(void* bytes, std::uint64_t word)
{
    if constexpr (std::endian::native == std::endian::big)
        word = __builtin_bswap64(word);
    std::memcpy(bytes, &word, sizeof word);
}

/// The mask of a word's lowest bytes, from none to all eight.
inline std::uint64_t lowBytes(std::size_t count)
{
    static constexpr std::array<std::uint64_t, 9> masks{
        0, 0xff, 0xffff, 0xffffff, 0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff, 0xffffffffffffffff};
    return masks[count];
}

} // namespace tickscope
