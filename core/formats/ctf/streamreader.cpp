#include "formats/ctf/streamreader.h"

#include "base/limits.h"
#include "base/text.h"

#include <fmt/format.h>

#include <utility>

namespace tickscope::ctf {

namespace {

/// Counters in a packet's context wrap at their own size.
std::uint64_t growthOf(std::uint64_t from, std::uint64_t to, const Step& counter)
{
    constexpr unsigned wordBits = 64;
    const std::uint64_t mask = ~std::uint64_t{0} >> (wordBits - counter.size);
    return (to - from) & mask;
}

std::string describe(PacketReader::Fault fault, std::uint64_t id)
{
    switch (fault) {
    case PacketReader::Fault::Cut:
        return "an event is cut";
    case PacketReader::Fault::UnknownId:
        return fmt::format("the metadata has no event with the id {}, so the rest of the packet was skipped", id);
    case PacketReader::Fault::TooLong:
        return fmt::format("an event is longer than the limit of {} MiB, so the rest of the packet was skipped",
                           limits::packetBytes >> 20);
    default:
        return "an event does not fit its declaration, so the rest of the packet was skipped";
    }
}

} // namespace

StreamReader::StreamReader(const Stream& stream)
    : m_stream(stream)
{
    advance();
}

void StreamReader::addGap(Gap gap)
{
    if (!m_gap)
        m_gap = std::move(gap);
}

void StreamReader::noteLossesAround(const Packet& packet, const Packet* previous)
{
    const StreamLayout::Known& known = packet.layout->known;
    const auto name = [&] { return printable(packet.file->file.name); };
    if (previous && previous->sequenceNumber && packet.sequenceNumber) {
        if (growthOf(*previous->sequenceNumber, *packet.sequenceNumber, *known.sequenceNumber) > 1)
            addGap({problem::lostEvents, fmt::format("{}: the packets between numbers {} and {} are missing", name(),
                                                     *previous->sequenceNumber, *packet.sequenceNumber)});
    }

    // barectf loses its events before the packet that counts them, and LTTng after it.
    const std::uint64_t before = previous ? previous->discardedEvents.value_or(0) : 0;
    const std::uint64_t count =
        packet.discardedEvents ? growthOf(before, *packet.discardedEvents, *known.discardedEvents) : 0;
    if (count > 0) {
        m_gapAfterPacket = {problem::lostEvents,
                            fmt::format("{}: the tracer discarded {} events, as its buffer was full", name(), count)};
        addGap(*m_gapAfterPacket);
    }
    if (packet.precedesDamage)
        m_gapAfterPacket = {problem::damagedFile, fmt::format("{}: events are missing where it is damaged", name())};
}

bool StreamReader::openNextPacket()
{
    if (auto gap = std::exchange(m_gapAfterPacket, std::nullopt))
        addGap(std::move(*gap));
    if (m_nextPacket == m_stream.packets.size())
        return false;

    const Packet& packet = m_stream.packets[m_nextPacket++];
    noteLossesAround(packet, m_packet);
    m_packet = &packet;
    m_reader.open(packet);
    const Clock& clock = packet.layout->clock;
    m_clockOffset = clock.offsetSeconds * clock.hertz + clock.offsetTicks;
    m_firstType = packet.file->domain->firstType;
    m_next = packet.eventsStart;
    return true;
}

void StreamReader::noteFault(std::string_view what)
{
    addGap({problem::damagedFile, fmt::format("{}, offset {}: {}", printable(m_packet->file->file.name),
                                              m_packet->offset + m_next / 8, what)});
    m_next = m_packet->eventsEnd;
}

void StreamReader::advance()
{
    m_gap.reset();
    for (;;) {
        if (!m_packet || m_next >= m_packet->eventsEnd) [[unlikely]] {
            m_hasEvent = openNextPacket();
            if (!m_hasEvent)
                return;
            continue;
        }

        if (const auto fault = m_reader.readEvent(m_next); fault != PacketReader::Fault::None) [[unlikely]] {
            // Bit fields leave a few bits over in the last byte.
            if (m_packet->contentEnd - m_next < 8)
                m_next = m_packet->eventsEnd;
            else
                noteFault(describe(fault, m_reader.decoder().id()));
            continue;
        }

        m_time = floorToNanos(m_clockOffset + m_reader.decoder().clock(), m_packet->layout->clock.hertz);
        if (m_time >= limits::nanos) [[unlikely]] {
            noteFault("an event's time is past the limit, so the rest of the packet was skipped");
            continue;
        }
        m_position = std::exchange(m_next, m_reader.decoder().position());
        ++m_events;
        return;
    }
}

MergedStreams::MergedStreams(const Recording& recording)
{
    for (std::size_t rank = 0; rank < recording.streams.size(); ++rank) {
        auto reader = std::make_unique<StreamReader>(recording.streams[rank]);
        if (const auto& gap = reader->gap(); gap && !reader->hasEvent())
            m_gapsOfEmptyStreams.push_back(*gap);
        m_merger.add(std::move(reader), rank);
    }
    if (!recording.packets.empty())
        m_placesEnd = recording.packets.back()->place + recording.packets.back()->contentEnd;
}

} // namespace tickscope::ctf
