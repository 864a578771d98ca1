#pragma once

#include "formats/perfetto/wire.h"

#include <cstdint>
#include <optional>
#include <string_view>

namespace tickscope::perfetto {

/// The fields of a packet that hold what it is about.
enum class Payload : std::uint16_t {
    FtraceBundle = 1,
    ProcessTree = 2,
    ClockSnapshot = 6,
    SystemStatistics = 7,
    TrackEvent = 11,
    Battery = 38,
    AndroidLog = 39,
    PowerRails = 40,
    ProcessDescriptor = 43,
    ThreadDescriptor = 44,
    SystemInfo = 45,
    ZlibPackets = 50,
    TrackDescriptor = 60,
    Frame = 76,
    ZstdPackets = 133,
};

/// A packet's own fields. It points into the bytes that it was made from.
struct Packet {
    /// Throws Malformed.
    explicit Packet(std::string_view bytes);

    std::optional<std::uint64_t> stamp;
    std::uint32_t clock = 0;
    /// Its writer.
    std::uint32_t sequence = 0;
    bool clearsState = false;
    bool needsState = false;
    bool followsDrop = false;
    bool isOfOtherMachine = false;

    std::string_view interned;
    std::optional<std::string_view> defaults;

    /// Unset unless it has a payload that we read.
    std::optional<Payload> kind;
    std::string_view payload;

    /// The field of a payload that we do not read, or 0.
    std::uint32_t unread = 0;
};

/// "heap profiles". Empty for a payload that we do not know.
std::string_view nameOfUnread(std::uint32_t field);

} // namespace tickscope::perfetto
