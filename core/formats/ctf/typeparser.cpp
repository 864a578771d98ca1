#include "formats/ctf/typeparser.h"

#include "base/limits.h"
#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>

namespace tickscope::ctf {

namespace {

constexpr std::uint32_t byteBits = 8;

std::uint32_t alignmentOf(const Value& value)
{
    constexpr Wide largest = Wide(1) << 24;
    const auto alignment = std::uint32_t(value.integerIn(1, largest, "an alignment"));
    if (!std::has_single_bit(alignment))
        refuseLine(value.line, fmt::format("the alignment {} is no power of two", alignment));
    return alignment;
}

void checkDepth(std::size_t depth, std::uint32_t line)
{
    if (depth > limits::typeDepth)
        refuseLine(line, fmt::format("types nest deeper than the limit of {}", limits::typeDepth));
}

std::uint32_t usualAlignment(std::uint32_t size)
{
    return size % byteBits == 0 ? byteBits : 1;
}

bool isTrue(const Value& value)
{
    const std::string word = lowerCase(value.text);
    if (word != "true" && word != "false" && word != "1" && word != "0")
        refuseLine(value.line, fmt::format("expected true or false, and found '{}'", excerpt(value.text)));
    return word == "true" || word == "1";
}

bool isHexBase(const Value& value)
{
    return value.number == 16 || value.text.starts_with("hex") || value.text == "x" || value.text == "X"
        || value.text == "p";
}

/// "clock.monotonic.value" names the clock "monotonic".
std::string clockOf(const Value& map)
{
    return std::string(before(after(map.text, "clock.").value_or(map.text), ".value"));
}

} // namespace

Wide Value::integerIn(Wide least, Wide greatest, std::string_view what) const
{
    if (!number || *number < least || *number > greatest)
        refuseLine(line,
                   fmt::format("{} must be a number from {} to {}, not '{}'", what, least, greatest, excerpt(text)));
    return *number;
}

ByteOrder Value::byteOrder() const
{
    if (text == "le")
        return ByteOrder::Little;
    if (text == "be" || text == "network")
        return ByteOrder::Big;
    if (text != "native")
        refuseLine(line, fmt::format("a byte order is le, be, network or native, not '{}'", excerpt(text)));
    return ByteOrder::Native;
}

void TypeParser::enterScope()
{
    m_scopes.emplace_back();
}

const Type* TypeParser::store(Type type)
{
    const std::uint32_t line = m_lexer.peek().line;
    if (m_metadata.types.size() >= limits::fieldsOfMetadata)
        refuseLine(line, fmt::format("it has more types than the limit of {}", limits::fieldsOfMetadata));
    checkDepth(type.depth, line);
    return &m_metadata.types.emplace_back(type);
}

const Type* TypeParser::define(const std::string& name, const Type* type)
{
    return m_scopes.back()[name] = type;
}

const Type* TypeParser::find(const std::string& name, std::uint32_t line) const
{
    for (auto scope = m_scopes.rbegin(); scope != m_scopes.rend(); ++scope) {
        if (const auto found = scope->find(name); found != scope->end())
            return found->second;
    }
    refuseLine(line,
               fmt::format("the type '{}' is not declared above this line; none can contain itself", excerpt(name)));
}

std::string TypeParser::takePath(std::string_view what)
{
    std::string path = m_lexer.takeWord(what);
    while (m_lexer.skip("."))
        path += '.' + m_lexer.takeWord(what);
    return path;
}

Value TypeParser::takeValue()
{
    const std::uint32_t line = m_lexer.peek().line;
    if (m_lexer.peek().kind == Token::Kind::String)
        return {m_lexer.take().text, std::nullopt, line};
    if (m_lexer.peek().kind == Token::Kind::Word)
        return {takePath("a name"), std::nullopt, line};
    const Wide number = m_lexer.takeInteger("a value");
    return {fmt::to_string(number), number, line};
}

void TypeParser::takeAttributes(const std::function<void(std::string_view, const Value&)>& visit)
{
    m_lexer.expect("{");
    while (!m_lexer.skip("}")) {
        const std::string name = m_lexer.takeWord("an attribute or '}'");
        m_lexer.expect("=");
        visit(name, takeValue());
        m_lexer.expect(";");
    }
}

const Type* TypeParser::takeInteger()
{
    constexpr Wide mostBits = 64;
    const std::uint32_t line = m_lexer.peek().line;
    Type type{.kind = Type::Kind::Integer, .alignment = 0};
    takeAttributes([&](std::string_view name, const Value& value) {
        if (name == "size")
            type.size = std::uint32_t(value.integerIn(1, mostBits, "an integer's size"));
        else if (name == "align")
            type.alignment = alignmentOf(value);
        else if (name == "signed")
            type.isSigned = isTrue(value);
        else if (name == "byte_order")
            type.byteOrder = value.byteOrder();
        else if (name == "encoding")
            type.isText = lowerCase(value.text) != "none";
        else if (name == "base")
            type.isHex = isHexBase(value);
        else if (name == "map")
            type.clock = keep(clockOf(value));
    });
    if (type.size == 0)
        refuseLine(line, "an integer has no size");
    if (type.alignment == 0)
        type.alignment = usualAlignment(type.size);
    return store(type);
}

const Type* TypeParser::takeFloat()
{
    constexpr Wide mostExponentBits = 15;
    constexpr std::uint32_t mostBits = 64;
    const std::uint32_t line = m_lexer.peek().line;
    Type type{.kind = Type::Kind::Float, .alignment = 0};
    std::uint32_t mantissaBits = 0;
    takeAttributes([&](std::string_view name, const Value& value) {
        if (name == "exp_dig")
            type.exponentBits = std::uint32_t(value.integerIn(1, mostExponentBits, "exp_dig"));
        else if (name == "mant_dig")
            mantissaBits = std::uint32_t(value.integerIn(1, mostBits, "mant_dig"));
        else if (name == "align")
            type.alignment = alignmentOf(value);
        else if (name == "byte_order")
            type.byteOrder = value.byteOrder();
    });
    type.size = type.exponentBits + mantissaBits;
    if (type.exponentBits == 0 || mantissaBits == 0 || type.size > mostBits)
        refuseLine(line, "a floating_point needs an exp_dig and a mant_dig, of at most 64 bits together");
    if (type.alignment == 0)
        type.alignment = usualAlignment(type.size);
    return store(type);
}

const Type* TypeParser::takeString()
{
    if (m_lexer.isAt("{"))
        takeAttributes([](std::string_view, const Value&) {});
    return store({.kind = Type::Kind::String, .alignment = byteBits});
}

const Type* TypeParser::takeEnum()
{
    const std::uint32_t line = m_lexer.peek().line;
    const std::string name = m_lexer.peek().kind == Token::Kind::Word ? "enum " + m_lexer.take().text : "";
    if (!name.empty() && !m_lexer.isAt(":") && !m_lexer.isAt("{"))
        return find(name, line);

    Type type = *(m_lexer.skip(":") ? takeType() : find("int", line));
    if (type.kind != Type::Kind::Integer)
        refuseLine(line, "an enum must be of an integer");

    std::vector<Label>& labels = m_metadata.labelLists.emplace_back();
    m_lexer.expect("{");
    while (!m_lexer.skip("}")) {
        Label label{m_lexer.peek().kind == Token::Kind::String ? m_lexer.take().text
                                                               : m_lexer.takeWord("a label or '}'")};
        const Wide following = labels.empty() ? 0 : labels.back().high + 1;
        label.low = m_lexer.skip("=") ? m_lexer.takeInteger("the label's value") : following;
        label.high = m_lexer.skip("...") ? m_lexer.takeInteger("the end of the range") : label.low;
        labels.push_back(std::move(label));
        countDeclaration();
        if (!m_lexer.isAt("}"))
            m_lexer.expect(",");
    }
    type.labels = labels;
    return name.empty() ? store(type) : define(name, store(type));
}

void TypeParser::countDeclaration()
{
    if (++m_declarations > limits::fieldsOfMetadata)
        refuseLine(m_lexer.peek().line,
                   fmt::format("it has more fields and labels than the limit of {}", limits::fieldsOfMetadata));
}

std::span<const Member> TypeParser::takeMembers()
{
    std::vector<Member>& members = m_metadata.memberLists.emplace_back();
    m_lexer.expect("{");
    enterScope();
    while (!m_lexer.skip("}")) {
        if (skipAlias())
            continue;
        for (Member& member : takeDeclaration()) {
            member.name = std::string(withoutUnderscore(member.name));
            members.push_back(std::move(member));
        }
    }
    leaveScope();
    return members;
}

const Type* TypeParser::takeStruct()
{
    const std::uint32_t line = m_lexer.peek().line;
    const std::string name = m_lexer.peek().kind == Token::Kind::Word ? "struct " + m_lexer.take().text : "";
    if (!name.empty() && !m_lexer.isAt("{"))
        return find(name, line);

    Type type{.kind = Type::Kind::Struct, .members = takeMembers()};
    for (const Member& member : type.members) {
        type.alignment = std::max(type.alignment, member.type->alignment);
        type.depth = std::max(type.depth, member.type->depth + 1);
    }
    // A field may be named "align" too.
    if (m_lexer.isAt("align") && m_lexer.isFollowedBy('(')) {
        m_lexer.take();
        m_lexer.expect("(");
        type.alignment = std::max(type.alignment, alignmentOf(takeValue()));
        m_lexer.expect(")");
    }
    return name.empty() ? store(type) : define(name, store(type));
}

const Type* TypeParser::takeVariant()
{
    const std::uint32_t line = m_lexer.peek().line;
    const std::string name = m_lexer.peek().kind == Token::Kind::Word ? "variant " + m_lexer.take().text : "";
    std::string_view tag;
    if (m_lexer.skip("<")) {
        tag = keep(takePath("the variant's tag"));
        m_lexer.expect(">");
    }

    if (!name.empty() && !m_lexer.isAt("{")) {
        Type named = *find(name, line);
        if (!tag.empty())
            named.reference = tag;
        return store(named);
    }
    Type type{.kind = Type::Kind::Variant, .members = takeMembers(), .reference = tag};
    for (const Member& member : type.members)
        type.depth = std::max(type.depth, member.type->depth + 1);
    return name.empty() ? store(type) : define(name, store(type));
}

/// "unsigned long". `const` changes nothing.
std::string TypeParser::takeWords()
{
    std::string words;
    while (m_lexer.peek().kind == Token::Kind::Word || m_lexer.isAt("*")) {
        if (const std::string word = m_lexer.take().text; word != "const")
            words += (words.empty() ? "" : " ") + word;
    }
    if (words.empty())
        m_lexer.refuseToken("a type");
    return words;
}

const Type* TypeParser::takeNamedType(std::optional<Token>* name)
{
    const std::uint32_t line = m_lexer.peek().line;
    std::string words = takeWords();
    if (m_lexer.peek().kind == Token::Kind::End)
        m_lexer.refuseToken("';'");
    if (const std::size_t blank = words.rfind(' '); name && blank != npos) {
        *name = Token{Token::Kind::Word, words.substr(blank + 1), 0, line};
        words.resize(blank);
    }
    return find(words, line);
}

bool TypeParser::isAtKeyword() const
{
    constexpr std::array keywords{"integer", "floating_point", "string", "enum", "struct", "variant"};
    return std::ranges::any_of(keywords, [this](std::string_view keyword) { return m_lexer.isAt(keyword); });
}

const Type* TypeParser::takeSpecifier(std::optional<Token>* name)
{
    m_lexer.skip("const");
    if (!isAtKeyword())
        return takeNamedType(name);
    ++m_nesting;
    checkDepth(m_nesting, m_lexer.peek().line);

    const Type* type = nullptr;
    const std::string keyword = m_lexer.take().text;
    if (keyword == "integer")
        type = takeInteger();
    else if (keyword == "floating_point")
        type = takeFloat();
    else if (keyword == "string")
        type = takeString();
    else if (keyword == "enum")
        type = takeEnum();
    else if (keyword == "struct")
        type = takeStruct();
    else
        type = takeVariant();
    --m_nesting;
    return type;
}

const Type* TypeParser::takeType()
{
    return takeSpecifier(nullptr);
}

const Type* TypeParser::takeDimensions(const Type* element)
{
    std::vector<Value> lengths;
    while (m_lexer.skip("[")) {
        checkDepth(lengths.size() + 1, m_lexer.peek().line);
        lengths.push_back(takeValue());
        m_lexer.expect("]");
    }

    // In x[2][3], the elements of x are the arrays of 3.
    for (auto length = lengths.rbegin(); length != lengths.rend(); ++length) {
        Type array{.kind = Type::Kind::Array,
                   .alignment = element->alignment,
                   .element = element,
                   .depth = element->depth + 1};
        if (length->number)
            array.length = std::uint64_t(length->integerIn(0, limits::arrayLength, "an array's length"));
        else
            array.reference = keep(length->text);
        element = store(array);
    }
    return element;
}

std::vector<Member> TypeParser::takeDeclaration()
{
    const bool mayHaveNoName = isAtKeyword();
    std::optional<Token> name;
    const Type* type = takeSpecifier(&name);
    std::vector<Member> members;
    if (mayHaveNoName && m_lexer.skip(";"))
        return members;

    do {
        const std::uint32_t line = name ? name->line : m_lexer.peek().line;
        std::string word = name ? std::move(name->text) : m_lexer.takeWord("a field's name");
        name.reset();
        members.push_back({std::move(word), takeDimensions(type), line});
        countDeclaration();
    } while (m_lexer.skip(","));
    m_lexer.expect(";");
    return members;
}

bool TypeParser::skipAlias()
{
    if (m_lexer.skip("typedef")) {
        for (const Member& alias : takeDeclaration())
            define(alias.name, alias.type);
        return true;
    }
    if (!m_lexer.skip("typealias"))
        return false;

    const Type* type = takeDimensions(takeType());
    m_lexer.expect(":=");
    define(takeWords(), type);
    countDeclaration();
    m_lexer.expect(";");
    return true;
}

} // namespace tickscope::ctf
