#include "export/escaping.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tickscope {

namespace {

std::string quotedIfHas(std::string_view text, std::string_view special)
{
    if (text.find_first_of(special) == npos)
        return std::string(text);
    return fmt::format("\"{}\"", fmt::join(split(text, '"'), "\"\""));
}

/// Empty for a character that needs no escape.
std::string_view entityFor(char c)
{
    switch (c) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return "&quot;";
    default:
        return {};
    }
}

/// U+FFFE and U+FFFF are valid UTF-8, but XML does not allow them.
void replaceNoncharacters(std::string& text)
{
    constexpr std::string_view replacementCharacter = "\xef\xbf\xbd";
    for (const std::string_view forbidden : {"\xef\xbf\xbe", "\xef\xbf\xbf"}) {
        for (std::size_t at = text.find(forbidden); at != npos; at = text.find(forbidden, at))
            text.replace(at, forbidden.size(), replacementCharacter);
    }
}

} // namespace

std::string csvText(std::string_view text, char separator)
{
    const bool looksLikeFormula = text.find_first_of("=+-@\t\r") == 0;
    std::string field = validUtf8(text);
    if (looksLikeFormula)
        field.insert(field.begin(), '\'');

    const std::array special{separator, '"', '\n', '\r'};
    return quotedIfHas(field, {special.data(), special.size()});
}

std::string jsonString(std::string_view text)
{
    std::string quoted = "\"";
    for (const char c : validUtf8(text)) {
        if (c == '"' || c == '\\')
            quoted += {'\\', c};
        else if (static_cast<unsigned char>(c) < ' ')
            quoted += fmt::format("\\u{:04x}", int(c));
        else
            quoted += c;
    }
    return quoted + '"';
}

std::string markupText(std::string_view text)
{
    std::string escaped;
    for (const char c : printable(text)) {
        const std::string_view entity = entityFor(c);
        if (entity.empty())
            escaped += c;
        else
            escaped += entity;
    }
    replaceNoncharacters(escaped);
    return escaped;
}

std::string abridgedMarkup(std::string_view text)
{
    return markupText(abridged(text));
}

std::string withUnbrokenFigures(std::string_view sentence)
{
    constexpr std::array<std::string_view, 7> units{"ns", "µs", "ms", "s", "%", "ticks", "MCPS"};
    std::string text;
    for (const std::string_view word : split(sentence, ' ')) {
        const bool isUnit = std::ranges::count(units, beforeAnyOf(word, ".,;:)")) > 0;
        const bool followsNumber = !text.empty() && isDigit(text.back());
        if (word.data() != sentence.data())
            text += isUnit && followsNumber ? "\u00a0" : " ";
        text += word;
    }
    return text;
}

} // namespace tickscope
