#include "io/lines.h"

#include "model/limits.h"
#include "model/text.h"

#include <fmt/format.h>

namespace tickscope {

namespace {

/// Drops the rest of an escape sequence: colours and cursor moves (CSI), a window title (OSC), or a short one.
void skipEscape(Scanner& scanner)
{
    const auto between = [](char low, char high) { return [=](char c) { return c >= low && c <= high; }; };
    if (scanner.skip(']')) {
        scanner.takeWhile([](char c) { return c != '\a' && c != '\x1b'; });
        scanner.skip('\a');
        return;
    }
    scanner.takeWhile(scanner.skip('[') ? between(' ', '?') : between(' ', '/'));
    if (between('0', '~')(scanner.peek()))
        scanner.skip(scanner.peek());
}

} // namespace

bool ChunkReader::next(TextChunk& chunk)
{
    chunk.offset = m_offset;
    chunk.storage.resize(std::max(chunk.storage.size(), m_carried.size() + m_chunkBytes));
    chunk.size = m_carried.copy(chunk.storage.data(), m_carried.size());
    m_carried.clear();
    for (std::size_t wanted = m_chunkBytes;; wanted = std::min(2 * wanted, limits::lineBytes + 1 - chunk.size)) {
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
    }
    m_offset += chunk.size;
    return chunk.size > 0;
}

std::string_view cleanLine(std::string_view line, std::string& scratch)
{
    if (line.find('\x1b') != npos) {
        scratch.clear();
        for (Scanner scanner(line); !scanner.atEnd();) {
            scratch += scanner.takeWhile([](char c) { return c != '\x1b'; });
            if (scanner.skip('\x1b'))
                skipEscape(scanner);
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
