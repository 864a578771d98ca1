#pragma once

#include "support/bitwriter.h"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

/// Writes a dump of ThreadX's trace buffer.
struct TraceXWriter {
    struct Object {
        std::uint32_t address;
        std::string_view name;
        /// 1 is a thread, and 3 a queue.
        std::uint8_t type = 1;
    };

    struct Entry {
        std::uint32_t context;
        std::uint32_t id;
        std::uint32_t stamp;
        std::array<std::uint32_t, 4> info{};
        std::uint32_t priority = 0;
    };

    std::vector<Object> objects;
    std::vector<Entry> entries;
    bool isBigEndian = false;
    std::uint32_t timerMask = 0xffffffff;
    /// The slot of the oldest entry.
    std::size_t firstSlot = 0;

    std::string bytes() const;
};

/// simulateRtos() as ThreadX records it, with a timer that counts microseconds.
TraceXWriter simulatedTraceX(std::uint64_t micros);

} // namespace tickscope
