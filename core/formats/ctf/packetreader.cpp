#include "formats/ctf/packetreader.h"

#include "base/errors.h"
#include "base/limits.h"

#include <algorithm>

namespace tickscope::ctf {

namespace {

using Fault = PacketReader::Fault;

/// Few events are longer.
constexpr std::size_t usualBytes = 256;

Fault faultOf(Decoder::Outcome outcome)
{
    if (outcome == Decoder::Outcome::Done)
        return Fault::None;
    return outcome == Decoder::Outcome::Short ? Fault::Cut : Fault::Invalid;
}

} // namespace

std::string_view PacketReader::bytesOf(const StreamFile& file, std::uint64_t offset, std::size_t count)
{
    m_isAmongEvents = false;
    if (m_file != &file || !m_window) {
        constexpr std::size_t narrowest = 4096;
        m_file = &file;
        m_window.emplace(file.file.content, narrowest);
    }
    return m_window->from(offset, count);
}

template <typename Read>
Fault PacketReader::readWhole(const Packet& packet, std::uint64_t position, std::uint64_t limit, Read read)
{
    const Wide clock = m_decoder.clock();
    for (std::size_t wanted = usualBytes;;) {
        const std::string_view bytes = bytesOf(*packet.file, packet.offset + position / 8, wanted);
        m_decoder.moveTo(position, bytes, limit);
        const Fault fault = read();
        if (fault == Fault::None) [[likely]]
            return fault;

        m_decoder.setClock(clock);
        const bool hasAllBytes = bytes.size() < wanted || (position / 8 + bytes.size()) * 8 >= limit;
        if (fault != Fault::Cut || hasAllBytes)
            return fault;
        if (bytes.size() >= limits::packetBytes)
            return Fault::TooLong;
        wanted = std::min(4 * bytes.size(), limits::packetBytes);
    }
}

Fault PacketReader::decodeHead(Packet& packet)
{
    const Layout& layout = packet.file->domain->layout;
    if (const Fault fault = faultOf(m_decoder.run(layout.packetHeader)); fault != Fault::None)
        return fault;
    if (layout.known.magic && std::uint32_t(m_decoder[*layout.known.magic].bits) != packetMagic)
        return Fault::Invalid;

    const auto stream =
        layout.known.streamId ? layout.streams.find(m_decoder[*layout.known.streamId].bits) : layout.streams.begin();
    if (stream == layout.streams.end())
        return Fault::UnknownId;
    packet.layout = &stream->second;
    return faultOf(m_decoder.run(packet.layout->packetContext));
}

bool PacketReader::readHead(Packet& packet)
{
    const std::uint64_t bitsInFile = (packet.file->file.content->size() - packet.offset) * 8;
    if (readWhole(packet, 0, bitsInFile, [&] { return decodeHead(packet); }) != Fault::None)
        return false;
    packet.eventsStart = m_decoder.position();
    return true;
}

void PacketReader::open(const Packet& packet)
{
    // An event's sequence may have its length in the packet's context.
    if (Packet again = packet; !readHead(again))
        throw FileError(fileHasChanged);
    m_packet = &packet;
    if (const Step* begin = packet.layout->known.timestampBegin)
        m_decoder.advanceClock(*begin);
}

[[gnu::always_inline]] inline Fault PacketReader::decodeEvent(FieldListener* listener)
{
    using Outcome = Decoder::Outcome;
    const StreamLayout& stream = *m_packet->layout;
    m_decoder.forgetId();
    Outcome outcome = m_decoder.run(stream.eventHeader);
    if (outcome != Outcome::Done)
        return faultOf(outcome);
    m_event = stream.eventWithId(m_decoder.id());
    if (!m_event)
        return Fault::UnknownId;

    if (listener)
        listener->restart();
    outcome = m_decoder.run(stream.eventContext, listener);
    if (outcome == Outcome::Done)
        outcome = m_decoder.run(m_event->context, listener);
    if (outcome == Outcome::Done)
        outcome = m_decoder.run(m_event->fields, listener);
    return faultOf(outcome);
}

Fault PacketReader::readEvent(std::uint64_t position, FieldListener* listener)
{
    // An event mostly follows the last, within the bytes that are at hand.
    const Wide clock = m_decoder.clock();
    Fault fault = m_isAmongEvents && m_decoder.isReadyAt(position, usualBytes) ? decodeEvent(listener) : Fault::Cut;
    if (fault != Fault::None) [[unlikely]] {
        m_decoder.setClock(clock);
        fault = readWhole(*m_packet, position, m_packet->contentEnd, [&] { return decodeEvent(listener); });
        m_isAmongEvents = true;
    }
    // An event of no bits would repeat for ever.
    return fault == Fault::None && m_decoder.position() == position ? Fault::Invalid : fault;
}

} // namespace tickscope::ctf
