#pragma once

#include "base/errors.h"
#include "base/unaligned.h"

#include <bit>
#include <cstdint>
#include <string_view>

namespace tickscope::tracedat {

/// An unsigned number of up to 8 bytes; the caller has checked that they are there.
inline std::uint64_t loadNumber(const char* bytes, std::size_t size, bool isBigEndian)
{
    if (std::endian::native == std::endian::little && !isBigEndian) {
        if (size == 4)
            return loadUnaligned<std::uint32_t>(bytes);
        if (size == 8)
            return loadUnaligned<std::uint64_t>(bytes);
        if (size == 2)
            return loadUnaligned<std::uint16_t>(bytes);
    }

    std::uint64_t value = 0;
    for (std::size_t index = 0; index < size; ++index)
        value = value << 8 | static_cast<unsigned char>(bytes[isBigEndian ? index : size - 1 - index]);
    return value;
}

inline std::string_view untilNul(std::string_view bytes)
{
    return bytes.substr(0, bytes.find('\0'));
}

} // namespace tickscope::tracedat
