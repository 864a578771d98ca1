#pragma once

#include "base/time.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace tickscope::ctf {

/// Throws FileError, with the line of the metadata.
[[noreturn]] void refuseLine(std::uint32_t line, std::string_view why);

struct Token {
    enum class Kind : std::uint8_t { End, Word, Number, String, Sign };

    Kind kind = Kind::End;
    /// A string's has no quotes and no escapes.
    std::string text;
    std::uint64_t number = 0;
    std::uint32_t line = 1;
};

/// Cuts TSDL into tokens, which are those of C. Everything here throws FileError.
class Lexer {
public:
    explicit Lexer(std::string_view text);

    const Token& peek() const { return m_token; }
    Token take();

    /// Whether the next token is that word or sign.
    bool isAt(std::string_view text) const;
    bool isFollowedBy(char sign) const;
    bool skip(std::string_view text);
    void expect(std::string_view text);
    std::string takeWord(std::string_view what);

    /// A number, perhaps with a sign.
    Wide takeInteger(std::string_view what);

    /// "expected WHAT, and found ...".
    [[noreturn]] void refuseToken(std::string_view what) const;

private:
    Token read();
    void skipSpaceAndComments();
    void readNumber(Token& token);
    void readQuoted(Token& token);
    char readEscape();
    void consume(std::size_t count);

    std::string_view m_rest;
    std::uint32_t m_line = 1;
    Token m_token;
};

} // namespace tickscope::ctf
