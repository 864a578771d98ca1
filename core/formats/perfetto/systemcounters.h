#pragma once

#include "formats/perfetto/clocks.h"
#include "formats/perfetto/packet.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tickscope::perfetto {

using RailNames = std::map<std::uint64_t, std::string>;

/// Counters of the whole system that were read at one time.
struct CounterEvent {
    struct Reading {
        /// Like "meminfo:MemFree".
        std::string counter;
        double value = 0;

        /// Like "meminfo.MemFree", as a filter has no colon in a name.
        std::string fieldName() const;
    };

    std::string_view type;
    /// Unset where the packet's own stands for it.
    std::optional<Stamp> stamp;
    std::vector<Reading> readings;
};

/// Both throw Malformed.
void readRailNames(std::string_view powerRails, RailNames& names);
/// For a packet of system statistics, of the battery or of power rails.
std::vector<CounterEvent> readCounterEvents(const Packet& packet, const RailNames& railNames);

} // namespace tickscope::perfetto
