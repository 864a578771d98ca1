#pragma once

#include "base/errors.h"
#include "io/stream.h"

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace tickscope {

struct Line {
    /// Without its line end, byte-order mark and terminal escapes. Valid until the next line is read.
    std::string_view text;
    std::uint64_t offset = 0;
    /// The first line is number 1.
    std::uint64_t number = 0;
    /// False for a last line with no line end, which may have been cut.
    bool isEnded = true;
};

/// Whole lines of an input.
struct TextChunk {
    std::vector<char> storage;
    std::size_t size = 0;
    std::uint64_t offset = 0;

    std::string_view text() const { return {storage.data(), size}; }
};

/// Splits a stream at line ends.
class ChunkReader {
public:
    static constexpr std::size_t defaultBytes = 256 << 10;

    explicit ChunkReader(Stream& stream, std::size_t chunkBytes = defaultBytes)
        : m_stream(stream)
        , m_chunkBytes(chunkBytes)
    {
    }

    /// False at the end. Throws FileError past limits::lineBytes.
    bool next(TextChunk& chunk);

private:
    Stream& m_stream;
    std::size_t m_chunkBytes;
    /// The start of a line that the last chunk had no room for.
    std::string m_carried;
    std::uint64_t m_offset = 0;
};

/// Takes off a line what editors, terminals and web pages add. The result may point into `scratch`.
std::string_view cleanLine(std::string_view line, std::string& scratch);

/// Whether the text may have terminal escapes or no-break spaces, so that each of its lines needs cleanLine().
bool needsCleaning(std::string_view text);

/// Whether a line that is not empty may begin or end with something that cleanLine() takes off. It runs for every
/// line, so it looks at two bytes only.
inline bool mayHaveDirtyEnds(std::string_view line)
{
    constexpr char ctrlZ = '\x1a';
    constexpr char byteOrderMarkStart = '\xef';
    if (line.back() <= '\r' || line.back() == ctrlZ)
        return true;
    return line.front() == byteOrderMarkStart || line.front() == '\r' || line.front() == '\0';
}

/// Calls `visit(const Line&)` for each line of the text, and returns the number of the last.
template <typename Visitor>
std::uint64_t forEachLine(std::string_view text, std::uint64_t offset, std::uint64_t linesBefore, Visitor visit)
{
    const bool isDirty = needsCleaning(text);
    std::string scratch;
    Line line{.number = linesBefore};
    for (std::size_t at = 0; at < text.size();) {
        const auto* end = static_cast<const char*>(std::memchr(text.data() + at, '\n', text.size() - at));
        const std::size_t length = end ? std::size_t(end - text.data()) - at : text.size() - at;
        line = {.text = {text.data() + at, length},
                .offset = offset + at,
                .number = line.number + 1,
                .isEnded = end != nullptr};
        if (length > 0 && (isDirty || mayHaveDirtyEnds(line.text)))
            line.text = cleanLine(line.text, scratch);
        visit(static_cast<const Line&>(line));
        at += length + 1;
    }
    return line.number;
}

/// Calls `visit(const Line&)` for each line of the stream, and returns their number.
template <typename Visitor>
std::uint64_t forEachLine(Stream& stream, Visitor visit)
{
    ChunkReader reader(stream);
    std::uint64_t lines = 0;
    for (TextChunk chunk; reader.next(chunk);) {
        lines = forEachLine(chunk.text(), chunk.offset, lines, [&](const Line& line) {
            try {
                visit(line);
            } catch (const FileError& error) {
                throw FileError("line " + std::to_string(line.number) + ": " + error.what());
            }
        });
    }
    return lines;
}

/// How many lines of the text `matches(std::string_view)`.
template <typename Predicate>
std::size_t countLines(std::string_view text, Predicate matches)
{
    std::size_t count = 0;
    forEachLine(text, 0, 0, [&](const Line& line) {
        if (matches(line.text))
            ++count;
    });
    return count;
}

} // namespace tickscope
