#pragma once

#include "base/errors.h"
#include "io/stream.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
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

/// Makes a Line of each stretch of a text between its line ends.
class LineMaker {
public:
    LineMaker(std::string_view text, std::uint64_t offset, std::uint64_t linesBefore, bool isDirty)
        : m_text(text)
        , m_offset(offset)
        , m_isDirty(isDirty)
        , m_number(linesBefore)
    {
    }

    /// Where in the text the next line begins.
    std::size_t start() const { return m_start; }
    bool atEnd() const { return m_start >= m_text.size(); }
    std::uint64_t lastNumber() const { return m_number; }

    /// `end` is where the line's end is, or else the text's size.
    Line takeUntil(std::size_t end)
    {
        std::string_view text(m_text.data() + m_start, end - m_start);
        if (!text.empty() && (m_isDirty || mayHaveDirtyEnds(text)))
            text = cleanLine(text, m_scratch);
        return {text, m_offset + std::exchange(m_start, end + 1), ++m_number, end < m_text.size()};
    }

private:
    std::string_view m_text;
    std::uint64_t m_offset;
    bool m_isDirty;
    std::uint64_t m_number;
    std::size_t m_start = 0;
    std::string m_scratch;
};

/// Calls `visit(const Line&)` for each line of the text, and returns the number of the last.
template <typename Visitor>
std::uint64_t forEachLine(std::string_view text, std::uint64_t offset, std::uint64_t linesBefore, Visitor visit)
{
    LineMaker lines(text, offset, linesBefore, needsCleaning(text));
    while (!lines.atEnd())
        visit(lines.takeUntil(std::min(text.find('\n', lines.start()), text.size())));
    return lines.lastNumber();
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
