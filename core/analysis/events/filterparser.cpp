#include "analysis/events/filter.h"
#include "base/limits.h"
#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tickscope {

namespace {

using Operator = Filter::Operator;
using Node = Filter::Node;

/// An operator comes before any that it begins with.
constexpr std::array<std::pair<std::string_view, Operator>, 8> operators{{{"==", Operator::Equal},
                                                                          {"!=", Operator::NotEqual},
                                                                          {"<=", Operator::LessOrEqual},
                                                                          {">=", Operator::GreaterOrEqual},
                                                                          {"<", Operator::Less},
                                                                          {">", Operator::Greater},
                                                                          {"&", Operator::HasBits},
                                                                          {"~", Operator::Matches}}};

/// What word processors and chat programs make of quotes.
constexpr std::array<std::string_view, 4> curlyQuotes{"“", "”", "‘", "’"};

/// Only a number with nothing after it, as "10ms" would be held against a field of any unit.
std::optional<Number> parseLiteral(std::string_view word)
{
    const std::string lower = lowerCase(word);
    Scanner scanner(lower);
    const bool isNegative = scanner.skip('-');
    const auto whole = scanner.number<std::uint64_t>();
    if (whole && scanner.atEnd())
        return isNegative ? -Number(*whole) : Number(*whole);
    return contains(word, ".") ? parseReal(word) : std::nullopt;
}

class Parser {
public:
    Parser(std::string_view text, std::vector<Filter::Comparison>& comparisons)
        : m_text(text)
        , m_scanner(text)
        , m_comparisons(comparisons)
    {
    }

    Node whole()
    {
        Node root = any(0);
        if (atEnd())
            return root;

        if (m_scanner.peek() == ')')
            refuse("this bracket closes nothing");
        const std::string word = lowerCase(firstWord(m_scanner.rest()));
        if (word == "and" || word == "&")
            refuse("write && for 'and'");
        if (word == "or" || word == "|")
            refuse("write || for 'or'");
        refuse("expected && or ||; a text with blanks needs quotes");
    }

private:
    std::size_t position() const { return m_text.size() - m_scanner.rest().size(); }

    bool atEnd()
    {
        m_scanner.takeWhile(isSpace);
        return m_scanner.atEnd();
    }

    bool skip(std::string_view token) { return !atEnd() && m_scanner.skip(token); }

    [[noreturn]] void refuse(std::string cause, TextPlace place) const
    {
        throw FilterError<UsageError>({std::move(cause), place}, m_text);
    }

    /// About the next word.
    [[noreturn]] void refuse(std::string cause) const
    {
        refuse(std::move(cause), {position(), firstWord(m_scanner.rest()).size()});
    }

    Node any(std::size_t depth)
    {
        Node node{.kind = Node::Kind::Any};
        do
            node.operands.push_back(all(depth));
        while (skip("||"));
        return node.operands.size() == 1 ? std::move(node.operands.front()) : std::move(node);
    }

    Node all(std::size_t depth)
    {
        Node node{.kind = Node::Kind::All};
        do
            node.operands.push_back(term(depth));
        while (skip("&&"));
        return node.operands.size() == 1 ? std::move(node.operands.front()) : std::move(node);
    }

    Node term(std::size_t depth)
    {
        if (depth > limits::filterDepth)
            refuse(fmt::format("it is nested deeper than the limit of {}", limits::filterDepth), {position(), 0});

        if (skip("!")) {
            Node node{.kind = Node::Kind::Not};
            node.operands.push_back(term(depth + 1));
            return node;
        }
        if (!skip("("))
            return comparison();

        const std::size_t opening = position() - 1;
        Node inner = any(depth + 1);
        if (atEnd())
            refuse("this bracket is not closed", {opening, 1});
        if (!skip(")"))
            refuse("expected &&, || or a closing bracket");
        return inner;
    }

    Node comparison()
    {
        const std::size_t start = position();
        const std::string name = isQuote() ? quoted() : std::string(m_scanner.takeWhile(isFieldCharacter));
        if (name.empty())
            refuse("expected a field's name");

        Filter::Comparison comparison{FieldReference(name), {start, position() - start}, takeOperator()};
        takeValue(comparison);
        m_comparisons.push_back(std::move(comparison));
        return {.kind = Node::Kind::Comparison, .comparison = m_comparisons.size() - 1};
    }

    Operator takeOperator()
    {
        const bool joinsTerms = atEnd() || m_scanner.rest().starts_with("&&");
        for (const auto& [text, test] : operators) {
            if (!joinsTerms && m_scanner.skip(text))
                return test;
        }
        if (m_scanner.peek() == '=')
            refuse("write == to compare", {position(), 1});
        refuse("expected one of == != < <= > >= & ~");
    }

    void takeValue(Filter::Comparison& comparison)
    {
        m_scanner.takeWhile(isSpace);
        const std::size_t start = position();
        const auto comesNext = [this](std::string_view text) { return m_scanner.rest().starts_with(text); };
        if (std::ranges::any_of(curlyQuotes, comesNext))
            refuse("write straight quotes around a text");

        if (isQuote()) {
            comparison.text = quoted();
        } else {
            comparison.text = m_scanner.takeWhile([](char c) { return !isSpace(c) && !isOneOf(c, "()&|=<>~"); });
            if (comparison.text.empty())
                refuse("expected a value");
            if (comparison.test != Operator::Matches)
                comparison.number = parseLiteral(comparison.text);
        }

        const Operator test = comparison.test;
        const bool takesText = test == Operator::Equal || test == Operator::NotEqual || test == Operator::Matches;
        if (!takesText && !comparison.number)
            refuse("expected a number, in decimal or after 0x, with no unit", {start, position() - start});
    }

    bool isQuote() const { return isOneOf(m_scanner.peek(), "\"'"); }

    std::string quoted()
    {
        const std::size_t start = position();
        const char quote = m_scanner.peek();
        m_scanner.skip(quote);

        std::string text;
        while (!m_scanner.skip(quote)) {
            if (m_scanner.atEnd())
                refuse("this quote is not closed", {start, position() - start});
            // Any other backslash is itself, as in a Windows path.
            const std::string_view rest = m_scanner.rest();
            if (rest.size() > 1 && rest[0] == '\\' && (rest[1] == quote || rest[1] == '\\'))
                m_scanner.skip('\\');
            text += m_scanner.peek();
            m_scanner.skip(text.back());
        }
        return text;
    }

    std::string_view m_text;
    Scanner m_scanner;
    std::vector<Filter::Comparison>& m_comparisons;
};

} // namespace

Filter::Filter(std::string_view text)
{
    if (!trimmed(text).empty())
        m_root = Parser(text, m_comparisons).whole();
}

} // namespace tickscope
