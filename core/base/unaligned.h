#pragma once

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

} // namespace tickscope
