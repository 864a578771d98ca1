#include "formats/tracedat/datcursor.h"

#include "base/errors.h"
#include "formats/tracedat/bytes.h"

#include <fmt/format.h>

#include <utility>

namespace tickscope::tracedat {

namespace {

constexpr std::size_t windowBytes = 64 << 10;
constexpr std::size_t largestSection = 256 << 20;
constexpr std::size_t longestWord = 4096;

/// A damaged size must not ask for memory that so few packed bytes could never fill.
bool isPlausibleUnpackedSize(std::uint64_t size, std::uint64_t packedSize)
{
    constexpr std::uint64_t bestRatio = 2000;
    constexpr std::uint64_t allowanceForSmallBlocks = 1000;
    return size <= largestSection && size <= (packedSize + allowanceForSmallBlocks) * bestRatio;
}

} // namespace

void refuse(std::uint64_t offset, std::string_view what)
{
    throw FileError(fmt::format("is cut or damaged at offset {}: {}", offset, what));
}

DatCursor::DatCursor(const DatFile& dat, std::uint64_t offset)
    : m_dat(dat)
    , m_window(dat.file, windowBytes)
    , m_offset(offset)
{
}

DatCursor::DatCursor(const DatFile& dat, std::uint64_t origin, std::string bytes)
    : m_dat(dat)
    , m_window(dat.file, 0)
    , m_bytes(std::move(bytes))
    , m_origin(origin)
{
}

std::string_view DatCursor::take(std::uint64_t count)
{
    const std::uint64_t size = m_bytes ? m_bytes->size() : m_dat.file->size();
    const bool isWithin = m_offset <= size && count <= size - m_offset;
    if (!isWithin || count > largestSection)
        refuse(offset(), fmt::format("{} bytes should follow", count));

    const std::uint64_t start = m_offset;
    m_offset += count;
    if (m_bytes)
        return std::string_view(*m_bytes).substr(start, count);

    const std::string_view bytes = m_window.from(start, count).substr(0, count);
    if (bytes.size() < count)
        refuse(offset(), "the file ends");
    return bytes;
}

std::uint64_t DatCursor::number(std::size_t size)
{
    return loadNumber(take(size).data(), size, m_dat.isBigEndian);
}

std::string_view DatCursor::sized(std::size_t sizeOfLength)
{
    return take(number(sizeOfLength));
}

std::string DatCursor::word()
{
    std::string text;
    for (char c = take(1)[0]; c != 0; c = take(1)[0]) {
        if (text.size() == longestWord)
            refuse(offset(), "a name has no end");
        text += c;
    }

    return text;
}

std::string readCompressedBlock(const DatFile& dat, std::uint64_t& offset)
{
    DatCursor cursor(dat, offset);
    const std::uint64_t packedSize = cursor.number(4);
    const std::uint64_t size = cursor.number(4);
    const std::string_view packed = cursor.take(packedSize);
    if (!dat.compression || !isPlausibleUnpackedSize(size, packedSize))
        refuse(offset, fmt::format("a block cannot unpack to {} bytes", size));

    std::string bytes(size, '\0');
    if (!decompressBlock(*dat.compression, packed, bytes))
        refuse(offset, "a block cannot be unpacked");
    offset = cursor.offset();
    return bytes;
}

} // namespace tickscope::tracedat
