#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace tickscope {

/// Packs fields as CTF does. Little-endian ones fill a byte from its low bit, and big-endian ones from its high.
struct BitWriter {
    bool isBigEndian = false;
    std::string bytes;
    std::uint64_t bits = 0;

    BitWriter& number(std::uint64_t value, unsigned size)
    {
        for (unsigned index = 0; index < size; ++index, ++bits) {
            if (bits % 8 == 0)
                bytes += '\0';
            const std::uint64_t bit = value >> (isBigEndian ? size - 1 - index : index) & 1U;
            bytes.back() = char(std::uint64_t(bytes.back()) | bit << (isBigEndian ? 7 - bits % 8 : bits % 8));
        }
        return *this;
    }

    BitWriter& align(unsigned alignment)
    {
        while (bits % alignment != 0)
            number(0, 1);
        return *this;
    }

    /// Filled up with zeros, or cut, to that many bytes.
    BitWriter& text(std::string_view value, std::size_t size)
    {
        align(8);
        bytes.append(value.substr(0, size)).append(size - std::min(size, value.size()), '\0');
        bits += 8 * size;
        return *this;
    }

    BitWriter& string(std::string_view value) { return text(value, value.size() + 1); }
};

} // namespace tickscope
