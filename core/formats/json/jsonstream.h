#pragma once

#include "base/text.h"
#include "base/unaligned.h"
#include "io/input.h"
#include "model/problems.h"

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace tickscope::json {

/// Finds where JSON values begin and end, and no more. A real parser gives nothing for a file that is cut or has
/// one bad byte, and rounds an epoch stamp; here each event stands or falls alone, and numbers stay text.

/// What the functions below return for a value that goes on past the text.
constexpr std::size_t incomplete = npos;
/// What they return for text that is no value.
constexpr std::size_t invalid = 0;

/// How many bytes at the text's start are neither a quote, a backslash nor a line end, as far as whole words show.
inline std::size_t plainLength(std::string_view text)
{
    constexpr std::uint64_t ones = 0x0101010101010101;
    std::size_t length = 0;
    for (; length + sizeof ones <= text.size(); length += sizeof ones) {
        const std::uint64_t word = loadLittleEndian(text.data() + length);
        // Only a byte of 0 borrows, which sets its top bit. Those after the first may be wrong.
        const auto firstEqualTo = [word](std::uint8_t byte) {
            const std::uint64_t difference = word ^ ones * byte;
            return (difference - ones) & ~difference & ones << 7;
        };
        if (const std::uint64_t found = firstEqualTo('"') | firstEqualTo('\\') | firstEqualTo('\n'))
            return length + std::size_t(std::countr_zero(found)) / 8;
    }
    return length;
}

inline std::size_t stringLength(std::string_view text)
{
    for (std::size_t at = 1 + plainLength(text.substr(1)); at < text.size(); ++at) {
        if (text[at] == '"')
            return at + 1;
        // A string cannot span lines, so a lost quote spoils one line and not the rest of the file.
        if (text[at] == '\n')
            return invalid;
        if (text[at] == '\\')
            ++at;
    }

    return incomplete;
}

std::size_t nestedLength(std::string_view text);

/// The length of the value at the text's start.
inline std::size_t valueLength(std::string_view text)
{
    if (text.starts_with('"'))
        return stringLength(text);
    if (text.starts_with('{') || text.starts_with('['))
        return nestedLength(text);
    const auto isOfLiteral = [](char c) { return isDigit(c) || c == '.' || isLetter(c) || c == '-' || c == '+'; };
    const std::size_t length = Scanner(text).takeWhile(isOfLiteral).size();
    return length == text.size() ? incomplete : length;
}

inline std::size_t skipSpace(std::string_view text, std::size_t at)
{
    while (at < text.size() && isSpace(text[at]))
        ++at;
    return at;
}

/// Calls `visit(key, value)`, with the key unquoted and the value as written, and returns the object's length.
/// A key whose value is cut or damaged goes to `*lastKey`, if that is given.
template <typename Visitor>
std::size_t scanObject(std::string_view text, Visitor visit, std::string_view* lastKey = nullptr)
{
    if (!text.starts_with('{'))
        return text.empty() ? incomplete : invalid;
    for (std::size_t at = skipSpace(text, 1); at < text.size();) {
        if (text[at] == '}')
            return at + 1;
        const std::size_t keyLength = text[at] == '"' ? stringLength(text.substr(at)) : invalid;
        if (keyLength == invalid || keyLength == incomplete)
            return keyLength;
        const std::string_view key = text.substr(at + 1, keyLength - 2);
        at = skipSpace(text, at + keyLength);
        if (at == text.size())
            return incomplete;
        if (text[at] != ':')
            return invalid;

        at = skipSpace(text, at + 1);
        const std::size_t length = valueLength(text.substr(at));
        if (length == invalid || length == incomplete) {
            if (lastKey)
                *lastKey = key;
            return length;
        }
        visit(key, text.substr(at, length));
        at = skipSpace(text, at + length);
        if (at < text.size() && text[at] == ',')
            at = skipSpace(text, at + 1);
    }

    return incomplete;
}

/// The keys of the object at the text's start, as far as the text goes.
std::set<std::string_view> keysOf(std::string_view text);

/// A string's content, with its escapes undone; any other value as it is. The result may point into `scratch`.
std::string_view textOf(std::string_view value, std::string& scratch);
std::string textOf(std::string_view value);

/// Where a JSON object or a list of objects begins, perhaps below a prompt or a title.
std::optional<std::size_t> findStart(std::string_view head);

/// Reads a JSON text of any size through a window.
class JsonStream {
public:
    /// Moves to findStart(), and counts what comes before it as problems. Throws FileError if there is none.
    JsonStream(Input& input, ProblemLog& problems);

    /// The next byte that is no space or comma; 0 at the end.
    char peek()
    {
        while (hasByte() && isFiller(m_buffer[m_position]))
            ++m_position;
        return m_position < m_buffer.size() ? m_buffer[m_position] : '\0';
    }
    bool skip(char c);
    std::uint64_t offset() const { return m_offset + m_position; }
    /// The number of the line that the next byte is on, from 1.
    std::uint64_t line();

    /// Takes what `measure(text)` finds the length of, reading on while it says `incomplete`. Valid until the next
    /// call.
    template <typename Measure>
    std::optional<std::string_view> take(Measure measure)
    {
        peek();
        for (;;) {
            const std::string_view text = std::string_view(m_buffer).substr(m_position);
            const std::size_t length = measure(text);
            if (length != invalid && length != incomplete) {
                m_position += length;
                return text.substr(0, length);
            }

            if (length == invalid || !readMore())
                return std::nullopt;
        }
    }
    std::optional<std::string_view> takeValue() { return take(valueLength); }
    /// A member's name and its colon.
    std::optional<std::string> takeKey();
    /// After damage: moves on to the next object that follows a comma or begins a line.
    void skipToNextObject();

    /// Counts what follows the JSON text, which is a loss if it has more events.
    void noteRest(ProblemLog& problems);

private:
    /// What may come between values. NUL and Ctrl-Z are what a file may be padded with.
    static bool isFiller(char c) { return isSpace(c) || c == ',' || c == '\0' || c == '\x1a'; }

    bool readMore();
    /// Reads on until it finds the text, or to the end.
    bool restContains(std::string_view text);
    /// Whether there is a byte at the position. Reads on if the buffer has none.
    bool hasByte() { return m_position < m_buffer.size() || readMore(); }

    Input& m_input;
    std::string m_buffer;
    std::size_t m_position = 0;
    /// Where in the input the buffer begins.
    std::uint64_t m_offset = 0;
    /// The position in the buffer up to which lines have been counted.
    std::size_t m_counted = 0;
    std::uint64_t m_line = 1;
    bool m_hasReadAll = false;
};

} // namespace tickscope::json
