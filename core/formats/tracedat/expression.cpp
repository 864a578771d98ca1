#include "formats/tracedat/expression.h"

#include "base/limits.h"
#include "base/text.h"
#include "formats/tracedat/ctype.h"
#include "trackers/linux/rules.h"

#include <algorithm>
#include <array>
#include <exception>
#include <utility>

namespace tickscope::tracedat {

namespace {

using Kind = Expression::Kind;

struct NotC : std::exception {};

struct BinaryOperator {
    std::string_view text;
    int precedence;
};

/// An operator comes before any that it begins with.
constexpr std::array<BinaryOperator, 18> binaryOperators{{{"||", 1},
                                                          {"&&", 2},
                                                          {"|", 3},
                                                          {"^", 4},
                                                          {"&", 5},
                                                          {"==", 6},
                                                          {"!=", 6},
                                                          {"<<", 8},
                                                          {">>", 8},
                                                          {"<=", 7},
                                                          {">=", 7},
                                                          {"<", 7},
                                                          {">", 7},
                                                          {"+", 9},
                                                          {"-", 9},
                                                          {"*", 10},
                                                          {"/", 10},
                                                          {"%", 10}}};

Expression constant(Integer value)
{
    return {.kind = Kind::Constant, .value = value};
}

bool isNumber(const Expression& expression)
{
    if (expression.kind == Kind::Field)
        return expression.field->isScalar();
    return expression.kind != Kind::Unknown && !expression.isText();
}

/// Unknown if any of its operands is.
template <typename... Operands>
Expression withOperands(Expression parent, Operands... operands)
{
    if (std::ranges::count(std::array{operands.kind...}, Kind::Unknown) > 0)
        return {};

    parent.height = 1 + std::max({operands.height...});
    if (parent.height > limits::printFormatDepth)
        throw NotC();
    (parent.operands.push_back(std::move(operands)), ...);
    return parent;
}

/// Older kernels leave the names of enums in their formats. Only the softirqs' matter to any table.
Expression enumerator(std::string_view name)
{
    for (std::uint32_t number = 0; !tracepoint::softirqName(number).empty(); ++number) {
        if (name == std::string(tracepoint::softirqName(number)) + "_SOFTIRQ")
            return constant({number});
    }
    if (name == "true")
        return constant({1});
    return name == "false" || name == "NULL" ? constant({0}) : Expression();
}

char unescaped(char letter)
{
    if (letter == 'n')
        return '\n';
    return letter == 't' ? '\t' : letter;
}

class Parser {
public:
    Parser(std::string_view text, const EventFormat& format, std::size_t longSize)
        : m_text(text)
        , m_format(format)
        , m_longSize(longSize)
    {
    }

    std::vector<Expression> arguments()
    {
        std::vector<Expression> all;
        do
            all.push_back(conditional());
        while (skip(","));

        if (peek() != 0)
            throw NotC();
        return all;
    }

private:
    /// Counts a level of the parser's own recursion while it lives.
    class Level {
    public:
        explicit Level(std::size_t& depth)
            : m_depth(depth)
        {
            if (++m_depth > limits::printFormatDepth)
                throw NotC();
        }
        Level(const Level&) = delete;
        Level& operator=(const Level&) = delete;
        ~Level() { --m_depth; }

    private:
        std::size_t& m_depth;
    };

    char peek()
    {
        m_text.takeWhile(isSpace);
        return m_text.peek();
    }

    bool skip(std::string_view token) { return peek() != 0 && m_text.skip(token); }

    void expect(std::string_view token)
    {
        if (!skip(token))
            throw NotC();
    }

    std::string_view word() { return isWordCharacter(peek()) ? m_text.takeWhile(isWordCharacter) : ""; }

    /// Passes what is left in brackets that are open, and the bracket that closes them.
    std::string_view skipToClosing()
    {
        const std::string_view start = m_text.rest();
        for (std::size_t open = 1; open > 0;) {
            const char next = peek();
            if (next == 0)
                throw NotC();
            if (next == '"') {
                quoted();
                continue;
            }
            m_text.skip(next);
            if (isOneOf(next, "([{"))
                ++open;
            else if (isOneOf(next, ")]}"))
                --open;
        }
        return start.substr(0, start.size() - m_text.rest().size() - 1);
    }

    Expression conditional()
    {
        const Level level(m_depth);
        Expression condition = binary(1);
        if (!skip("?"))
            return condition;

        Expression yes = conditional();
        expect(":");
        Expression no = conditional();
        if (condition.kind == Kind::Constant)
            return condition.value.bits != 0 ? yes : no;
        // An array's address is never null.
        if (condition.kind == Kind::Field && !isNumber(condition))
            return yes;
        if (!isNumber(condition))
            return {};
        return withOperands({.kind = Kind::Conditional}, std::move(condition), std::move(yes), std::move(no));
    }

    const BinaryOperator* nextOperator()
    {
        peek();
        const auto comesNext = [this](const BinaryOperator& known) { return m_text.rest().starts_with(known.text); };
        const auto* found = std::ranges::find_if(binaryOperators, comesNext);
        return found == binaryOperators.end() ? nullptr : found;
    }

    Expression binary(int leastPrecedence)
    {
        Expression left = unary();
        for (const auto* next = nextOperator(); next && next->precedence >= leastPrecedence; next = nextOperator()) {
            m_text.skip(next->text);
            Expression right = binary(next->precedence + 1);
            if (left.kind == Kind::Constant && right.kind == Kind::Constant)
                left = constant(applyBinary(next->text, left.value, right.value));
            else if (isNumber(left) && isNumber(right))
                left = withOperands({.kind = Kind::Binary, .text = std::string(next->text)}, std::move(left),
                                    std::move(right));
            else
                left = {};
        }
        return left;
    }

    Expression unary()
    {
        const Level level(m_depth);
        if (const auto type = takeCast())
            return cast(*type);
        if (!isOneOf(peek(), "-+!~&*"))
            return postfix();

        const std::string operation(1, peek());
        m_text.skip(operation);
        Expression operand = unary();
        if (operation == "&")
            return operand.kind == Kind::Field ? operand : Expression();
        if (operation == "*" || !isNumber(operand))
            return {};
        if (operand.kind == Kind::Constant)
            return constant(applyUnary(operation, operand.value));
        return withOperands({.kind = Kind::Unary, .text = operation}, std::move(operand));
    }

    /// The type in "(unsigned long)". Only what follows tells a typedef from an enum in brackets.
    std::optional<std::string_view> takeCast()
    {
        if (peek() != '(')
            return std::nullopt;

        Scanner ahead = m_text;
        ahead.skip('(');
        const auto isOfType = [](char c) { return isWordCharacter(c) || isSpace(c) || c == '*'; };
        const std::string_view type = trimmed(ahead.takeWhile(isOfType));
        const bool hasStarWithin = contains(type, "*") && !type.ends_with('*');
        if (type.empty() || isDigit(type.front()) || hasStarWithin || !ahead.skip(')'))
            return std::nullopt;

        ahead.takeWhile(isSpace);
        const bool precedesOperand = isWordCharacter(ahead.peek()) || isOneOf(ahead.peek(), "({~\"");
        if (!precedesOperand && !parseIntegerType(type, m_longSize))
            return std::nullopt;
        m_text = ahead;
        return type;
    }

    Expression cast(std::string_view typeName)
    {
        // Before 4.10, a time is wrapped as "((ktime_t) { .tv64 = REC->now }).tv64".
        if (skip("{")) {
            expect(".");
            word();
            expect("=");
            Expression member = conditional();
            expect("}");
            return member;
        }

        Expression operand = unary();
        const auto type = parseIntegerType(typeName, m_longSize);
        if (!type || !isNumber(operand))
            return operand;
        if (operand.kind == Kind::Constant)
            return constant(Integer::of(operand.value.bits, type->size, type->isSigned));
        return withOperands({.kind = Kind::Cast, .value = Integer::of(0, type->size, type->isSigned)},
                            std::move(operand));
    }

    Expression postfix()
    {
        Expression operand = primary();
        while (true) {
            if (skip("[")) {
                operand = element(operand, conditional());
                expect("]");
            } else if (skip(".") || skip("->")) {
                if (word() != "tv64")
                    operand = {};
            } else {
                return operand;
            }
        }
    }

    Expression element(const Expression& array, Expression index) const
    {
        if (array.kind != Kind::Field || array.field->isScalar() || !isNumber(index))
            return {};

        const Field& field = *array.field;
        const auto type = parseIntegerType(field.elementType, m_longSize);
        const std::size_t size =
            field.elementCount > 0 ? field.size / field.elementCount : type.value_or(IntegerType{0}).size;
        if (size < 1 || size > 8)
            return {};
        const Integer ofType = Integer::of(0, size, type ? type->isSigned : field.isSigned);
        return withOperands({.kind = Kind::Element, .value = ofType, .field = &field}, std::move(index));
    }

    Expression primary()
    {
        if (skip("REC->") || skip("(REC)->"))
            return fieldNamed(word());
        if (skip("(")) {
            // A macro can leave a block of statements here.
            if (peek() == '{') {
                skipToClosing();
                return {};
            }
            Expression inner = conditional();
            expect(")");
            return inner;
        }
        if (peek() == '"')
            return {.kind = Kind::String, .text = quoted()};
        if (peek() == '\'')
            return character();
        if (isDigit(peek()))
            return number();

        const std::string_view name = word();
        if (name.empty())
            throw NotC();
        return skip("(") ? call(name) : enumerator(name);
    }

    char takeCharacter()
    {
        const bool isEscaped = m_text.skip('\\');
        const char next = m_text.peek();
        if (!m_text.skip(next))
            throw NotC();
        return isEscaped ? unescaped(next) : next;
    }

    /// Strings that follow each other are one.
    std::string quoted()
    {
        std::string text;
        while (skip("\"")) {
            while (!m_text.skip('"'))
                text += takeCharacter();
        }
        return text;
    }

    Expression character()
    {
        expect("'");
        const char letter = takeCharacter();
        expect("'");
        return constant({std::uint8_t(letter)});
    }

    Expression number()
    {
        const bool isOctal = m_text.peek() == '0' && !m_text.rest().starts_with("0x");
        const auto bits = m_text.number<std::uint64_t>(isOctal ? 8 : 10);
        const std::string suffix = lowerCase(m_text.takeWhile(isLetter));
        if (!bits)
            throw NotC();

        std::size_t size = contains(suffix, "l") ? m_longSize : 4;
        if (contains(suffix, "ll") || !std::in_range<std::uint32_t>(*bits))
            size = 8;
        const bool fitsSigned = *bits >> (8 * size - 1) == 0;
        return constant(Integer::of(*bits, size, fitsSigned && !contains(suffix, "u")));
    }

    Expression fieldNamed(std::string_view name, Kind kind = Kind::Field) const
    {
        const Field* field = name == "common_pid" ? &m_format.pid : m_format.find(name);
        return field ? Expression{.kind = kind, .field = field} : Expression();
    }

    /// Its opening bracket has been taken.
    Expression call(std::string_view name)
    {
        if (name.starts_with("__print_symbolic"))
            return table(Kind::Symbolic);
        if (name.starts_with("__print_flags"))
            return table(Kind::Flags);
        if (name == "__print_hex" || name == "__print_hex_str" || name == "__print_array")
            return dump(name);

        const std::string_view inside = trimmed(skipToClosing());
        if (name == "sizeof") {
            const auto type = parseIntegerType(inside, m_longSize);
            return type ? constant(Integer::of(type->size, m_longSize, false)) : Expression();
        }
        if (!name.starts_with("__get_"))
            return {};
        if (name.ends_with("mask"))
            return fieldNamed(inside, Kind::Bitmask);
        return fieldNamed(inside, name.ends_with("_len") ? Kind::Length : Kind::Field);
    }

    Expression table(Kind kind)
    {
        Expression table{.kind = kind};
        Expression value = conditional();
        if (kind == Kind::Flags) {
            expect(",");
            table.text = quoted();
        }
        while (skip(",") && skip("{")) {
            if (skip("}"))
                continue;
            const Expression key = conditional();
            expect(",");
            Expression name = conditional();
            expect("}");
            // A value with no name is printed as a number, which is no wrong word.
            if (key.kind == Kind::Constant && name.kind == Kind::String)
                table.symbols.push_back({key.value.bits, std::move(name.text)});
        }
        expect(")");
        return isNumber(value) ? withOperands(std::move(table), std::move(value)) : Expression();
    }

    Expression dump(std::string_view function)
    {
        const bool isOfArray = function == "__print_array";
        const Expression array = conditional();
        expect(",");
        Expression count = conditional();
        Expression size = isOfArray && skip(",") ? conditional() : constant({1});
        expect(")");
        if (array.kind != Kind::Field || !isNumber(count) || !isNumber(size))
            return {};

        Expression dump{.kind = isOfArray ? Kind::ArrayDump : Kind::HexDump, .field = array.field};
        if (function == "__print_hex")
            dump.text = " ";
        return withOperands(std::move(dump), std::move(count), std::move(size));
    }

    Scanner m_text;
    const EventFormat& m_format;
    std::size_t m_longSize;
    std::size_t m_depth = 0;
};

} // namespace

bool Expression::isText() const
{
    switch (kind) {
    case Kind::String:
    case Kind::Symbolic:
    case Kind::Flags:
    case Kind::HexDump:
    case Kind::ArrayDump:
    case Kind::Bitmask:
        return true;
    case Kind::Field:
        return !field->isScalar();
    case Kind::Conditional:
        return operands[1].isText() || operands[2].isText();
    default:
        return false;
    }
}

std::optional<std::vector<Expression>> parseArguments(std::string_view text, const EventFormat& format,
                                                      std::size_t longSize)
{
    try {
        return Parser(text, format, longSize).arguments();
    } catch (const NotC&) {
        return std::nullopt;
    }
}

} // namespace tickscope::tracedat
