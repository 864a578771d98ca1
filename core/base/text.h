#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace tickscope {

constexpr auto npos = std::string_view::npos;

constexpr auto isDigit = [](char c) { return c >= '0' && c <= '9'; };
constexpr auto isHexDigit = [](char c) { return isDigit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F'); };
constexpr auto isBlank = [](char c) { return c == ' ' || c == '\t'; };
constexpr auto isSpace = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
constexpr auto isLetter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
constexpr auto isWordCharacter = [](char c) { return isLetter(c) || isDigit(c) || c == '_'; };

constexpr auto lowerLetter = [](char c) { return c >= 'A' && c <= 'Z' ? char(c + ('a' - 'A')) : c; };

inline bool contains(std::string_view text, std::string_view part)
{
    return text.find(part) != npos;
}

/// For a few characters, where string_view would call memchr.
inline bool isOneOf(char c, std::string_view characters)
{
    return std::find(characters.begin(), characters.end(), c) != characters.end();
}

/// The text before the first of those characters, or all of it.
inline std::string_view beforeAnyOf(std::string_view text, std::string_view characters)
{
    std::size_t length = 0;
    while (length < text.size() && !isOneOf(text[length], characters))
        ++length;
    return text.substr(0, length);
}

inline std::string_view trimmedEnd(std::string_view text)
{
    while (!text.empty() && isSpace(text.back()))
        text.remove_suffix(1);
    return text;
}

inline std::string_view trimmed(std::string_view text)
{
    while (!text.empty() && isSpace(text.front()))
        text.remove_prefix(1);
    return trimmedEnd(text);
}

/// The text before the first `separator`, or all of it.
inline std::string_view before(std::string_view text, std::string_view separator)
{
    return text.substr(0, text.find(separator));
}

/// The text after the first `separator`, if there is one.
inline std::optional<std::string_view> after(std::string_view text, std::string_view separator)
{
    const std::size_t at = text.find(separator);
    return at == npos ? std::nullopt : std::optional(text.substr(at + separator.size()));
}

/// Reads a text from left to right. A step that fails consumes nothing.
class Scanner {
public:
    explicit Scanner(std::string_view text)
        : m_rest(text)
    {
    }

    bool atEnd() const { return m_rest.empty(); }
    std::string_view rest() const { return m_rest; }
    char peek() const { return m_rest.empty() ? '\0' : m_rest.front(); }

    bool skip(char c) { return skip(std::string_view(&c, 1)); }

    /// Inlined where the literal is known, this memcmp becomes a few instructions. starts_with() stays a call.
    [[gnu::always_inline]] bool skip(std::string_view literal)
    {
        if (literal.empty())
            return true;
        if (m_rest.size() < literal.size() || std::memcmp(m_rest.data(), literal.data(), literal.size()) != 0)
            return false;
        m_rest.remove_prefix(literal.size());
        return true;
    }

    template <typename Predicate>
    std::string_view takeWhile(Predicate accepts)
    {
        std::size_t length = 0;
        while (length < m_rest.size() && accepts(m_rest[length]))
            ++length;
        const std::string_view taken = m_rest.substr(0, length);
        m_rest.remove_prefix(length);
        return taken;
    }

    bool skipBlanks() { return !takeWhile(isBlank).empty(); }
    std::string_view word()
    {
        return takeWhile([](char c) { return !isBlank(c); });
    }

    /// Nothing if there is no number here, or if it does not fit.
    template <typename T>
    std::optional<T> integer(int base = 10)
    {
        T value{};
        const auto [end, error] = std::from_chars(m_rest.data(), m_rest.data() + m_rest.size(), value, base);
        if (error != std::errc())
            return std::nullopt;
        m_rest.remove_prefix(std::size_t(end - m_rest.data()));
        return value;
    }

    /// As integer(), but also in hex after "0x", which is how tools print a field of type long.
    template <typename T>
    std::optional<T> number(int base = 10)
    {
        Scanner ahead = *this;
        if (!ahead.skip("0x"))
            return integer<T>(base);
        const auto bits = ahead.integer<std::make_unsigned_t<T>>(16);
        if (!bits)
            return std::nullopt;
        *this = ahead;
        return T(*bits);
    }

    /// A literal and then a number, as in " pid=7".
    template <typename T>
    [[gnu::always_inline]] std::optional<T> field(std::string_view literal, int base = 10)
    {
        Scanner ahead = *this;
        const auto value = ahead.skip(literal) ? ahead.number<T>(base) : std::nullopt;
        if (value)
            *this = ahead;
        return value;
    }

private:
    std::string_view m_rest;
};

/// The whole text as a number.
template <typename T>
std::optional<T> parseInteger(std::string_view text, int base = 10)
{
    Scanner scanner(text);
    const auto value = scanner.integer<T>(base);
    return scanner.atEnd() ? value : std::nullopt;
}

/// The number that follows the first `key`, as in "cpu_id=".
template <typename T>
std::optional<T> integerAfter(std::string_view text, std::string_view key, int base = 10)
{
    return Scanner(after(text, key).value_or("")).number<T>(base);
}

/// The text before the first blank, or all of it.
inline std::string_view firstWord(std::string_view text)
{
    return Scanner(text).word();
}

/// The word that follows the first `key`; empty if there is none.
inline std::string_view wordAfter(std::string_view text, std::string_view key)
{
    return Scanner(after(text, key).value_or("")).word();
}

/// The whole text as a finite number, in any locale.
std::optional<double> parseReal(std::string_view text);

std::vector<std::string_view> split(std::string_view text, char separator);

/// 1234567 as "1,234,567".
std::string groupDigits(std::int64_t value);

/// Replaces bytes that are not UTF-8 by U+FFFD.
std::string validUtf8(std::string_view bytes);

/// Valid UTF-8 with no control characters, so that it cannot drive a terminal or break a line.
std::string printable(std::string_view bytes);

std::size_t codePointCount(std::string_view utf8);
std::string_view firstCodePoints(std::string_view utf8, std::size_t count);

/// With a blank in the place of each line end.
std::string oneLineOf(std::string text);

/// The start of a text, printable, to quote in a message.
std::string excerpt(std::string_view bytes);

/// A text of more than a thousand bytes, with a count in the place of its middle. Any other as it is.
std::string abridged(std::string_view bytes);

/// Only ASCII letters are changed.
std::string lowerCase(std::string_view text);
/// The text as one word of a shell command, quoted if it needs to be.
std::string shellWord(std::string_view text);
/// Orders "cpu2" before "cpu10".
bool naturalLess(std::string_view a, std::string_view b);

} // namespace tickscope
