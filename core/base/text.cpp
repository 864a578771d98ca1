#include "base/text.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <cmath>

namespace tickscope {

namespace {

bool isContinuation(char c)
{
    return (static_cast<unsigned char>(c) & 0xc0) == 0x80;
}

} // namespace

std::optional<double> parseReal(std::string_view text)
{
    double value = 0;
    const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value))
        return std::nullopt;
    return value;
}

std::vector<std::string_view> split(std::string_view text, char separator)
{
    std::vector<std::string_view> parts;
    for (std::size_t at = text.find(separator); at != npos; at = text.find(separator)) {
        parts.push_back(text.substr(0, at));
        text.remove_prefix(at + 1);
    }
    parts.push_back(text);
    return parts;
}

std::string groupDigits(std::int64_t value)
{
    std::string text = std::to_string(value);
    const std::size_t sign = value < 0 ? 1 : 0;
    for (std::size_t at = text.size(); at > sign + 3; at -= 3)
        text.insert(at - 3, 1, ',');
    return text;
}

std::string validUtf8(std::string_view bytes)
{
    if (std::ranges::all_of(bytes, [](char c) { return static_cast<unsigned char>(c) < 0x80; }))
        return std::string(bytes);

    std::string text;
    return icu::UnicodeString::fromUTF8(bytes).toUTF8String(text);
}

std::string printable(std::string_view bytes)
{
    std::string text;
    for (const char c : validUtf8(bytes)) {
        const auto byte = static_cast<unsigned char>(c);
        if (c == '\t') {
            text += ' ';
        } else if (byte < 0x20 || byte == 0x7f) {
            text += "\uFFFD";
        } else if (byte >= 0x80 && byte < 0xa0 && text.ends_with('\xc2')) { // the C1 controls
            text.pop_back();
            text += "\uFFFD";
        } else {
            text += c;
        }
    }
    return text;
}

std::size_t codePointCount(std::string_view utf8)
{
    return utf8.size() - std::size_t(std::ranges::count_if(utf8, isContinuation));
}

std::string_view firstCodePoints(std::string_view utf8, std::size_t count)
{
    for (std::size_t at = 0; at < utf8.size(); ++at) {
        if (isContinuation(utf8[at]))
            continue;
        if (count == 0)
            return utf8.substr(0, at);
        --count;
    }
    return utf8;
}

std::string oneLineOf(std::string text)
{
    std::ranges::replace(text, '\n', ' ');
    return text;
}

std::string excerpt(std::string_view bytes)
{
    constexpr std::size_t length = 60;
    constexpr std::size_t mostBytesPerCodePoint = 4;
    const std::string text = printable(trimmed(bytes).substr(0, mostBytesPerCodePoint * (length + 1)));
    return codePointCount(text) <= length ? text : std::string(firstCodePoints(text, length)) + "...";
}

std::string abridged(std::string_view bytes)
{
    constexpr std::size_t longestWhole = 1000;
    constexpr std::size_t keptAtEachEnd = 300;
    if (bytes.size() <= longestWhole)
        return std::string(bytes);

    // A character is not cut in two. One has at most three bytes after its first.
    const auto startOfCharacter = [bytes](std::size_t at) {
        for (int steps = 0; steps < 3 && isContinuation(bytes[at]); ++steps)
            --at;
        return at;
    };
    const std::size_t from = startOfCharacter(keptAtEachEnd);
    const std::size_t to = startOfCharacter(bytes.size() - keptAtEachEnd);
    return fmt::format("{} [{} bytes left out] {}", bytes.substr(0, from), groupDigits(std::int64_t(to - from)),
                       bytes.substr(to));
}

std::string lowerCase(std::string_view text)
{
    std::string lower(text);
    std::ranges::transform(lower, lower.begin(), lowerLetter);
    return lower;
}

std::string shellWord(std::string_view text)
{
    const auto isPlain = [](char c) { return isWordCharacter(c) || contains("./-=,:+", {&c, 1}); };
    if (!text.empty() && std::ranges::all_of(text, isPlain))
        return std::string(text);
    return fmt::format("'{}'", fmt::join(split(text, '\''), "'\\''"));
}

bool naturalLess(std::string_view a, std::string_view b)
{
    while (!a.empty() && !b.empty()) {
        std::size_t length = 1;
        if (isDigit(a[0]) && isDigit(b[0])) {
            length = Scanner(a).takeWhile(isDigit).size();
            if (const std::size_t other = Scanner(b).takeWhile(isDigit).size(); other != length)
                return length < other;
        }
        if (const int order = a.substr(0, length).compare(b.substr(0, length)); order != 0)
            return order < 0;
        a.remove_prefix(length);
        b.remove_prefix(length);
    }
    return a.size() < b.size();
}

} // namespace tickscope
