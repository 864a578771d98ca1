#include "formats/perfetto/content.h"

#include "base/errors.h"
#include "formats/perfetto/wire.h"

#include <algorithm>

namespace tickscope::perfetto {

Extent Content::addPlain(std::uint64_t offset, std::size_t size)
{
    if (m_segments.empty() || m_segments.back().unpackedOffset)
        m_segments.push_back({m_end, offset});
    const Segment& segment = m_segments.back();
    const Address address = segment.start + (offset - segment.offset);
    m_end = address + size;
    return {address, std::uint32_t(size)};
}

Extent Content::addUnpacked(std::uint64_t offset, std::string_view packet)
{
    constexpr std::size_t writtenAtOnce = 256 << 10;
    const bool goesOn = !m_segments.empty() && m_segments.back().unpackedOffset && m_segments.back().offset == offset;
    if (!goesOn)
        m_segments.push_back({m_end, offset, unpackedBytes()});
    m_unwritten += packet;
    if (m_unwritten.size() >= writtenAtOnce)
        flush();

    const Extent extent{m_end, std::uint32_t(packet.size())};
    m_end += packet.size();
    return extent;
}

void Content::flush()
{
    if (m_unwritten.empty())
        return;
    if (!m_unpacked)
        m_unpacked = File::temporary();
    m_unpacked->append(m_unwritten);
    m_unwritten.clear();
}

const Content::Segment& Content::segmentOf(Address address) const
{
    return *std::prev(std::ranges::upper_bound(m_segments, address, {}, &Segment::start));
}

std::uint64_t Content::offsetOf(Address address) const
{
    const Segment& segment = segmentOf(address);
    return segment.unpackedOffset ? segment.offset : segment.offset + (address - segment.start);
}

std::string_view ContentReader::read(Extent packet)
{
    const Content::Segment& segment = m_content.segmentOf(packet.address);
    FileWindow& window = segment.unpackedOffset ? m_unpacked : m_plain;
    const std::uint64_t offset = segment.unpackedOffset.value_or(segment.offset) + (packet.address - segment.start);
    const std::string_view bytes = window.from(offset, packet.size);
    if (bytes.size() < packet.size)
        throw FileError(fileHasChanged);
    return Message(bytes.substr(0, packet.size)).text(1);
}

} // namespace tickscope::perfetto
