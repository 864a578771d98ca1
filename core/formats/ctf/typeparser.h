#pragma once

#include "formats/ctf/lexer.h"
#include "formats/ctf/metadata.h"

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace tickscope::ctf {

/// What follows the '=' of an attribute.
struct Value {
    /// A string, a word or a dotted path, or else a number's digits.
    std::string text;
    std::optional<Wide> number;
    std::uint32_t line = 0;

    /// Each throws FileError if the value is no such thing.
    Wide integerIn(Wide least, Wide greatest, std::string_view what) const;
    ByteOrder byteOrder() const;
};

/// Parses TSDL's types, and keeps their names. Everything here throws FileError, with the line.
class TypeParser {
public:
    TypeParser(Lexer& lexer, Metadata& metadata)
        : m_lexer(lexer)
        , m_metadata(metadata)
    {
    }

    /// Names that are declared between these two are known only there.
    void enterScope();
    void leaveScope() { m_scopes.pop_back(); }

    /// Takes a typealias or a typedef with its semicolon, if one is next.
    bool skipAlias();

    /// Whether a type's own keyword is next.
    bool isAtKeyword() const;

    /// A type with no name after it.
    const Type* takeType();

    Value takeValue();
    std::string takePath(std::string_view what);

    /// Holds the number of fields, labels, aliases and attributes to its limit.
    void countDeclaration();

private:
    /// With `name`, a type that is given by its words leaves the last, which is then that of a field.
    const Type* takeSpecifier(std::optional<Token>* name);
    const Type* takeNamedType(std::optional<Token>* name);
    const Type* takeInteger();
    const Type* takeFloat();
    const Type* takeString();
    const Type* takeEnum();
    const Type* takeStruct();
    const Type* takeVariant();

    /// "{ name = value; ... }".
    void takeAttributes(const std::function<void(std::string_view name, const Value&)>& visit);
    std::span<const Member> takeMembers();

    /// "TYPE a, b[4];". Names keep their underscores. It is empty where only a type is declared.
    std::vector<Member> takeDeclaration();
    const Type* takeDimensions(const Type* element);
    std::string takeWords();

    const Type* store(Type type);
    std::string_view keep(std::string text) { return m_metadata.texts.emplace_back(std::move(text)); }
    const Type* define(const std::string& name, const Type* type);
    const Type* find(const std::string& name, std::uint32_t line) const;

    Lexer& m_lexer;
    Metadata& m_metadata;
    std::vector<std::map<std::string, const Type*>> m_scopes = std::vector<std::map<std::string, const Type*>>(1);
    std::size_t m_nesting = 0;
    std::size_t m_declarations = 0;
};

} // namespace tickscope::ctf
