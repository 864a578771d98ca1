#include "io/lines.h"

#include "base/limits.h"
#include "base/text.h"
#include "io/terminaltext.h"

#include <fmt/format.h>

#include <optional>
#include <string>

namespace tickscope {

constexpr std::string_view noBreakSpace = "\xc2\xa0";

bool ChunkReader::next(TextChunk& chunk)
{
    chunk.offset = m_offset;
    chunk.storage.resize(std::max(chunk.storage.size(), m_carried.size() + m_chunkBytes));
    chunk.size = m_carried.copy(chunk.storage.data(), m_carried.size());
    m_carried.clear();
    // A chunk grows beyond its usual size only until it has a line end.
    std::size_t wanted = m_chunkBytes;
    for (;;) {
        chunk.storage.resize(std::max(chunk.storage.size(), chunk.size + wanted));
        const std::size_t searched = chunk.size;
        const std::size_t got = m_stream.readFully(chunk.storage.data() + chunk.size, wanted);
        chunk.size += got;
        if (got < wanted)
            break;
        if (const std::size_t end = chunk.text().substr(searched).rfind('\n'); end != npos) {
            m_carried = chunk.text().substr(searched + end + 1);
            chunk.size = searched + end + 1;
            break;
        }
        if (chunk.size > limits::lineBytes)
            throw FileError(fmt::format("the line at offset {} is longer than the limit of {} MiB", m_offset,
                                        limits::lineBytes >> 20));
        wanted = std::min(2 * wanted, limits::lineBytes + 1 - chunk.size);
    }
    m_offset += chunk.size;
    return chunk.size > 0;
}

bool needsCleaning(std::string_view text)
{
    return text.find('\x1b') != npos || text.find(noBreakSpace) != npos;
}

std::string_view cleanLine(std::string_view line, std::string& scratch)
{
    if (needsCleaning(line)) {
        const std::string plain = withoutEscapes(line);
        scratch.clear();
        for (std::optional<std::string_view> rest = plain; rest;) {
            scratch += before(*rest, noBreakSpace);
            rest = after(*rest, noBreakSpace);
            if (rest)
                scratch += ' ';
        }
        line = scratch;
    }
    // Files joined with cat have a mark on any line. A crash leaves NULs, and DOS a Ctrl+Z.
    Scanner scanner(line);
    while (scanner.skip("\xef\xbb\xbf") || scanner.skip('\r') || scanner.skip('\0')) {}
    line = scanner.rest();
    while (!line.empty() && (line.back() == '\r' || line.back() == '\0' || line.back() == '\x1a'))
        line.remove_suffix(1);
    return line;
}

} // namespace tickscope
