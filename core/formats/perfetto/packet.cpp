#include "formats/perfetto/packet.h"

#include <algorithm>
#include <array>
#include <utility>

namespace tickscope::perfetto {

namespace {

enum PacketField : std::uint8_t {
    Stamp = 8,
    Sequence = 10,
    Interned = 12,
    Flags = 13,
    StateCleared = 41,
    PreviousDropped = 42,
    Clock = 58,
    Defaults = 59,
    Machine = 98,
};

constexpr std::uint64_t clearsStateFlag = 1;
constexpr std::uint64_t needsStateFlag = 2;

constexpr std::array readPayloads{Payload::FtraceBundle,      Payload::TrackEvent,
                                  Payload::ProcessTree,       Payload::ClockSnapshot,
                                  Payload::SystemStatistics,  Payload::Battery,
                                  Payload::AndroidLog,        Payload::PowerRails,
                                  Payload::ProcessDescriptor, Payload::ThreadDescriptor,
                                  Payload::SystemInfo,        Payload::ZlibPackets,
                                  Payload::TrackDescriptor,   Payload::Frame,
                                  Payload::ZstdPackets};

/// The recorder's configuration, statistics, markers and ids, which are no events.
constexpr std::array<std::uint32_t, 10> bookkeeping{3, 33, 34, 35, 36, 69, 72, 79, 87, 89};

struct UnreadPayload {
    std::uint32_t field;
    std::string_view name;
};

// clang-format off
constexpr std::array<UnreadPayload, 36> unreadPayloads{{
    {4, "inode maps"}, {5, "Chrome's metadata and old events"}, {9, "process statistics"}, {37, "heap profiles"},
    {46, "triggers"}, {47, "package lists"}, {49, "Perfetto's traces of itself"}, {51, "Chrome's metadata"},
    {52, "GPU counters"}, {53, "GPU render stages"}, {54, "Chrome's stack samples"}, {56, "heap graphs"},
    {57, "graphics buffers' events"}, {61, "symbols of profiles"}, {62, "Vulkan memory events"}, {63, "GPU logs"},
    {64, "deobfuscation maps"}, {65, "Vulkan calls"}, {66, "CPU samples"}, {67, "CPU descriptions"},
    {68, "memory maps"}, {70, "the display's first state"}, {71, "GPU memory totals"}, {73, "memory snapshots"},
    {77, "energy estimates"}, {78, "settings of Perfetto's viewer"}, {82, "translation tables"}, {84, "statsd atoms"},
    {86, "system properties"}, {88, "network packets"}, {91, "power states' residencies"}, {92, "network packets"},
    {93, "SurfaceFlinger's layers"}, {94, "SurfaceFlinger's transactions"}, {95, "Windows events"},
    {115, "kernel wake locks"},
}};
// clang-format on

void takePayload(Packet& packet, const Field& field)
{
    const auto isIt = [&](Payload payload) { return std::uint32_t(payload) == field.id(); };
    if (std::ranges::any_of(readPayloads, isIt)) {
        packet.kind = Payload(field.id());
        packet.payload = field.bytes();
    } else if (field.isBytes() && std::ranges::count(bookkeeping, field.id()) == 0) {
        packet.unread = field.id();
    }
}

} // namespace

Packet::Packet(std::string_view bytes)
{
    for (const Field& field : Message(bytes)) {
        switch (field.id()) {
        case Stamp:
            stamp = field.number();
            break;
        case Clock:
            clock = std::uint32_t(field.number());
            break;
        case Sequence:
            sequence = std::uint32_t(field.number());
            break;
        case Flags:
            clearsState = clearsState || (field.number() & clearsStateFlag) != 0;
            needsState = (field.number() & needsStateFlag) != 0;
            break;
        case StateCleared:
            clearsState = clearsState || field.number() != 0;
            break;
        case PreviousDropped:
            followsDrop = field.number() != 0;
            break;
        case Machine:
            isOfOtherMachine = field.number() != 0;
            break;
        case Interned:
            interned = field.bytes();
            break;
        case Defaults:
            defaults = field.bytes();
            break;
        default:
            takePayload(*this, field);
        }
    }
}

std::string_view nameOfUnread(std::uint32_t field)
{
    const auto* found = std::ranges::find(unreadPayloads, field, &UnreadPayload::field);
    return found == unreadPayloads.end() ? "" : found->name;
}

} // namespace tickscope::perfetto
