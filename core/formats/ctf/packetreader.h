#pragma once

#include "formats/ctf/decoder.h"
#include "formats/ctf/recording.h"
#include "io/filewindow.h"

#include <optional>

namespace tickscope::ctf {

/// Reads the structs of one packet at a time, from its file. For one thread. Everything here throws FileError.
class PacketReader {
public:
    /// Why there is no event at a position.
    enum class Fault : std::uint8_t { None, Cut, UnknownId, Invalid, TooLong };

    /// Reads a packet's header and context, and fills in its layout and `eventsStart` from them. It needs the packet's
    /// file and offset. Returns false if there is no such packet there.
    bool readHead(Packet& packet);

    /// Makes it the current packet, and sets the clock by it.
    void open(const Packet& packet);

    /// Reads the event at that position of the current packet. Its texts last until the next call.
    Fault readEvent(std::uint64_t position, FieldListener* listener = nullptr);

    /// Of the event that was read last.
    const EventLayout& event() const { return *m_event; }
    const Decoder& decoder() const { return m_decoder; }

    /// At least that many of a file's bytes from the offset on, unless it ends first.
    std::string_view bytesOf(const StreamFile& file, std::uint64_t offset, std::size_t count);

private:
    /// Calls `read` with ever more of the packet's bytes, until it has enough or they end.
    template <typename Read>
    Fault readWhole(const Packet& packet, std::uint64_t position, std::uint64_t limit, Read read);

    Fault decodeHead(Packet& packet);
    Fault decodeEvent(FieldListener* listener);

    const StreamFile* m_file = nullptr;
    std::optional<FileWindow> m_window;
    Decoder m_decoder;
    /// Whether the decoder's bytes and limit are those of the current packet's events.
    bool m_isAmongEvents = false;
    const Packet* m_packet = nullptr;
    const EventLayout* m_event = nullptr;
};

/// What a packet's field `magic` holds, and its bytes in either order.
constexpr std::uint32_t packetMagic = 0xc1fc1fc1;
constexpr std::string_view littleEndianPacketMagic = "\xc1\x1f\xfc\xc1";
constexpr std::string_view bigEndianPacketMagic = "\xc1\xfc\x1f\xc1";

} // namespace tickscope::ctf
