#include "formats/ctf/lexer.h"

#include "base/errors.h"
#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tickscope::ctf {

void refuseLine(std::uint32_t line, std::string_view why)
{
    throw FileError(fmt::format("line {}: {}", line, why));
}

Lexer::Lexer(std::string_view text)
    : m_rest(text)
    , m_token(read())
{
}

Token Lexer::take()
{
    return std::exchange(m_token, read());
}

bool Lexer::isAt(std::string_view text) const
{
    return m_token.kind != Token::Kind::String && m_token.text == text;
}

bool Lexer::isFollowedBy(char sign) const
{
    Scanner scanner(m_rest);
    scanner.takeWhile(isSpace);
    return scanner.peek() == sign;
}

bool Lexer::skip(std::string_view text)
{
    const bool isThere = isAt(text);
    if (isThere)
        take();
    return isThere;
}

void Lexer::expect(std::string_view text)
{
    if (!skip(text))
        refuseToken(fmt::format("'{}'", text));
}

std::string Lexer::takeWord(std::string_view what)
{
    if (m_token.kind != Token::Kind::Word)
        refuseToken(what);
    return take().text;
}

Wide Lexer::takeInteger(std::string_view what)
{
    const bool isNegative = skip("-");
    skip("+");
    if (m_token.kind != Token::Kind::Number)
        refuseToken(what);
    const Wide number = take().number;
    return isNegative ? -number : number;
}

void Lexer::refuseToken(std::string_view what) const
{
    if (m_token.kind == Token::Kind::End)
        refuseLine(m_token.line, fmt::format("it is cut: expected {}, and found its end", what));
    refuseLine(m_token.line, fmt::format("expected {}, and found '{}'", what, excerpt(m_token.text)));
}

void Lexer::consume(std::size_t count)
{
    for (std::size_t index = 0; index < count; ++index) {
        const bool isLoneReturn = m_rest[index] == '\r' && !m_rest.substr(index + 1).starts_with('\n');
        if (m_rest[index] == '\n' || isLoneReturn)
            ++m_line;
    }
    m_rest.remove_prefix(count);
}

void Lexer::skipSpaceAndComments()
{
    constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";
    constexpr std::string_view noBreakSpace = "\xc2\xa0";
    constexpr char ctrlZ = '\x1a';
    while (!m_rest.empty()) {
        if (isSpace(m_rest.front()) || m_rest.front() == '\0' || m_rest.front() == ctrlZ) {
            consume(1);
        } else if (m_rest.starts_with(byteOrderMark)) {
            consume(byteOrderMark.size());
        } else if (m_rest.starts_with(noBreakSpace)) {
            consume(noBreakSpace.size());
        } else if (m_rest.starts_with("//")) {
            consume(beforeAnyOf(m_rest, "\r\n").size());
        } else if (m_rest.starts_with("/*")) {
            const std::size_t end = m_rest.find("*/", 2);
            if (end == npos)
                refuseLine(m_line, "it is cut: a comment has no end");
            consume(end + 2);
        } else {
            return;
        }
    }
}

Token Lexer::read()
{
    // The end is reported at the line of the last token, and not of the blank lines below it.
    const std::uint32_t lastLine = m_line;
    skipSpaceAndComments();
    Token token{.line = m_rest.empty() ? lastLine : m_line};
    if (m_rest.empty())
        return token;

    if (isDigit(m_rest.front())) {
        readNumber(token);
    } else if (isOneOf(m_rest.front(), "\"'")) {
        readQuoted(token);
    } else if (isWordCharacter(m_rest.front())) {
        token.kind = Token::Kind::Word;
        token.text = Scanner(m_rest).takeWhile(isWordCharacter);
        consume(token.text.size());
    } else {
        token.kind = Token::Kind::Sign;
        token.text = m_rest.front();
        for (const std::string_view sign : {":=", "..."}) {
            if (m_rest.starts_with(sign))
                token.text = sign;
        }
        consume(token.text.size());
    }
    return token;
}

void Lexer::readNumber(Token& token)
{
    token.kind = Token::Kind::Number;
    token.text = lowerCase(Scanner(m_rest).takeWhile(isWordCharacter));
    consume(token.text.size());

    Scanner scanner(token.text);
    int base = token.text.starts_with('0') ? 8 : 10;
    if (scanner.skip("0x"))
        base = 16;
    const auto number = scanner.integer<std::uint64_t>(base);
    scanner.takeWhile([](char c) { return c == 'u' || c == 'l'; });
    if (!number || !scanner.atEnd())
        refuseLine(token.line, fmt::format("'{}' is no number of up to 64 bits", excerpt(token.text)));
    token.number = *number;
}

void Lexer::readQuoted(Token& token)
{
    const char quote = m_rest.front();
    consume(1);
    while (!m_rest.starts_with(quote)) {
        if (m_rest.empty())
            refuseLine(token.line, "it is cut: a string has no end");
        const char next = m_rest.front();
        consume(1);
        token.text += next == '\\' && !m_rest.empty() ? readEscape() : next;
    }
    consume(1);

    const bool isCharacter = quote == '\'' && token.text.size() == 1;
    token.kind = isCharacter ? Token::Kind::Number : Token::Kind::String;
    if (isCharacter)
        token.number = static_cast<unsigned char>(token.text.front());
}

/// Takes what follows a backslash.
char Lexer::readEscape()
{
    constexpr std::size_t longestCode = 3;
    Scanner code(m_rest.substr(0, longestCode));
    if (const auto byte = code.skip('x') ? code.integer<unsigned>(16) : code.integer<unsigned>(8)) {
        consume(std::size_t(code.rest().data() - m_rest.data()));
        return char(*byte);
    }

    constexpr std::string_view letters = "abfnrtv";
    constexpr std::string_view meanings = "\a\b\f\n\r\t\v";
    const char letter = m_rest.front();
    consume(1);
    return letters.find(letter) != npos ? meanings[letters.find(letter)] : letter;
}

} // namespace tickscope::ctf
