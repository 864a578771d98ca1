#include "formats/ctf/typeparser.h"

#include <fmt/format.h>

#include <limits>

namespace tickscope::ctf {

namespace {

/// One of TSDL's blocks, such as `event { ... };`.
struct Block {
    std::uint32_t line = 0;
    std::map<std::string, Value, std::less<>> values;
    std::map<std::string, const Type*, std::less<>> types;

    const Value* valueOf(std::string_view name) const
    {
        const auto found = values.find(name);
        return found != values.end() ? &found->second : nullptr;
    }

    std::string textOf(std::string_view name) const
    {
        const Value* value = valueOf(name);
        return value ? value->text : "";
    }

    std::optional<Wide> numberOf(std::string_view name, Wide least, Wide greatest) const
    {
        const Value* value = valueOf(name);
        return value ? std::optional(value->integerIn(least, greatest, name)) : std::nullopt;
    }

    std::optional<std::uint64_t> idOf(std::string_view name) const
    {
        return numberOf(name, 0, std::numeric_limits<std::uint64_t>::max());
    }

    /// Null if the block does not declare it.
    const Type* structOf(std::string_view name) const
    {
        const auto found = types.find(name);
        if (found != types.end() && found->second->kind != Type::Kind::Struct)
            refuseLine(line, fmt::format("{} must be a struct", name));
        return found != types.end() ? found->second : nullptr;
    }
};

class Parser {
public:
    explicit Parser(std::string_view text)
        : m_lexer(text)
    {
    }

    Metadata parse() &&
    {
        while (m_lexer.peek().kind != Token::Kind::End) {
            if (!m_lexer.skip(";") && !skipTypeDeclaration())
                takeBlock();
        }
        if (!m_hasTrace)
            refuseLine(m_lexer.peek().line, "it is cut, or is no TSDL: it has no block 'trace'");
        return std::move(m_metadata);
    }

private:
    bool skipTypeDeclaration()
    {
        if (m_types.skipAlias())
            return true;
        if (!m_types.isAtKeyword())
            return false;
        m_types.takeType();
        m_lexer.expect(";");
        return true;
    }

    void takeBlock()
    {
        const std::uint32_t line = m_lexer.peek().line;
        const std::string keyword = m_lexer.takeWord("a block or a type");
        if (keyword == "trace")
            addTrace(takeBody(line));
        else if (keyword == "env")
            addEnvironment(takeBody(line));
        else if (keyword == "clock")
            addClock(takeBody(line));
        else if (keyword == "stream")
            addStream(takeBody(line));
        else if (keyword == "event")
            addEvent(takeBody(line));
        else
            skipBody();
        m_lexer.expect(";");
    }

    Block takeBody(std::uint32_t line)
    {
        Block block{line};
        m_lexer.expect("{");
        m_types.enterScope();
        while (!m_lexer.skip("}")) {
            if (skipTypeDeclaration())
                continue;
            const std::string name = m_types.takePath("an attribute or '}'");
            if (m_lexer.skip(":=")) {
                block.types[name] = m_types.takeType();
            } else {
                m_lexer.expect("=");
                block.values[name] = m_types.takeValue();
            }
            m_types.countDeclaration();
            m_lexer.expect(";");
        }
        m_types.leaveScope();
        return block;
    }

    void skipBody()
    {
        m_lexer.expect("{");
        for (std::size_t depth = 1; depth > 0; m_lexer.take()) {
            if (m_lexer.peek().kind == Token::Kind::End)
                m_lexer.refuseToken("'}'");
            if (m_lexer.isAt("{"))
                ++depth;
            else if (m_lexer.isAt("}"))
                --depth;
        }
    }

    void addTrace(const Block& block)
    {
        const Value* order = block.valueOf("byte_order");
        if (!order || order->byteOrder() == ByteOrder::Native)
            refuseLine(block.line, "the block 'trace' must give a byte_order of le or be");
        m_metadata.isBigEndian = order->byteOrder() == ByteOrder::Big;
        m_metadata.uuid = block.textOf("uuid");
        m_metadata.packetHeader = block.structOf("packet.header");
        m_hasTrace = true;
    }

    void addEnvironment(const Block& block)
    {
        for (const auto& [name, value] : block.values)
            m_metadata.environment[name] = value.text;
    }

    void addClock(const Block& block)
    {
        constexpr Wide largest = std::numeric_limits<std::uint64_t>::max();
        m_metadata.clocks[block.textOf("name")] = {
            .hertz = std::int64_t(
                block.numberOf("freq", 1, std::numeric_limits<std::int64_t>::max()).value_or(nanosPerSecond)),
            .offsetSeconds = block.numberOf("offset_s", -largest, largest).value_or(0),
            .offsetTicks = block.numberOf("offset", -largest, largest).value_or(0),
            .line = block.line};
    }

    void addStream(const Block& block)
    {
        m_types.countDeclaration();
        m_metadata.streams.push_back({block.idOf("id").value_or(0), block.structOf("packet.context"),
                                      block.structOf("event.header"), block.structOf("event.context"), block.line});
    }

    void addEvent(const Block& block)
    {
        m_types.countDeclaration();
        m_metadata.events.push_back({block.textOf("name"), block.idOf("id").value_or(0), block.idOf("stream_id"),
                                     block.structOf("context"), block.structOf("fields"), block.line});
    }

    Lexer m_lexer;
    Metadata m_metadata;
    TypeParser m_types{m_lexer, m_metadata};
    bool m_hasTrace = false;
};

} // namespace

Metadata parseMetadata(std::string_view text)
{
    return Parser(text).parse();
}

} // namespace tickscope::ctf
