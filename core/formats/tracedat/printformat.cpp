#include "formats/tracedat/printformat.h"

#include "base/text.h"

#include <algorithm>
#include <set>

namespace tickscope::tracedat {

namespace {

using Kind = Expression::Kind;
using Piece = PrintFormat::Piece;
using FieldSet = std::set<const Field*>;

bool isNumber(const Expression& expression)
{
    return expression.kind != Kind::Unknown && !expression.isText();
}

bool canPrint(const Conversion& conversion, const Expression& value)
{
    const std::string_view kind = conversion.pointerKind;
    if (conversion.letter == 's')
        return value.kind != Kind::Unknown;
    if (printsPointee(kind))
        return value.kind == Kind::Field;
    return isNumber(value) && (kind.empty() || isOneOf(kind.front(), "sSfFBxKe"));
}

void collectFields(const Expression& expression, FieldSet& fields)
{
    if (expression.field)
        fields.insert(expression.field);
    for (const Expression& operand : expression.operands)
        collectFields(operand, fields);
}

FieldSet fieldsOf(std::span<const Piece> pieces)
{
    FieldSet fields;
    for (const Piece& piece : pieces)
        collectFields(piece.value, fields);
    return fields;
}

/// The name in a text that ends in "name=" or "name=0x". Empty if it does not.
std::string_view nameAtEnd(std::string_view text)
{
    if (text.ends_with("=0x"))
        text.remove_suffix(2);
    if (!text.ends_with('='))
        return {};

    text.remove_suffix(1);
    std::size_t start = text.size();
    while (start > 0 && isWordCharacter(text[start - 1]))
        --start;
    return text.substr(start);
}

/// Whether the piece goes on with the value before it, as the second of "%d,%d" does.
bool continuesValue(const Piece& piece)
{
    const std::string& text = piece.conversion.before;
    return piece.conversion.letter != 0 && text.size() <= 1
        && std::ranges::all_of(text, [](char c) { return isOneOf(c, ",:./"); });
}

/// A value with no name before it stands for its field only if it spells that in a way of its own.
bool isSpelling(std::span<const Piece> pieces)
{
    const Expression& value = pieces.front().value;
    return pieces.size() > 1 || (value.isText() && value.kind != Kind::Field);
}

std::vector<PrintFormat::Word> findWords(std::span<const Piece> pieces)
{
    std::vector<PrintFormat::Word> words;
    for (std::size_t first = 0; first + 1 < pieces.size();) {
        const std::string& text = pieces[first].conversion.before;
        const std::string_view name = nameAtEnd(text);
        const FieldSet firstFields = fieldsOf(pieces.subspan(first, 1));
        const auto belongs = [&](std::size_t index) {
            return continuesValue(pieces[index])
                && (!name.empty() || fieldsOf(pieces.subspan(index, 1)) == firstFields);
        };

        PrintFormat::Word word{std::string(name), first, first + 1, text.ends_with("0x")};
        while (belongs(word.end))
            ++word.end;
        const auto own = pieces.subspan(first, word.end - first);
        if (const FieldSet fields = fieldsOf(own); fields.size() == 1)
            word.field = *fields.begin();
        if (name.empty() && word.field && isSpelling(own))
            word.name = word.field->name;

        first = word.end;
        if (!word.name.empty())
            words.push_back(std::move(word));
    }
    return words;
}

} // namespace

std::optional<PrintFormat> compilePrintFormat(const EventFormat& format, std::size_t longSize)
{
    auto arguments = parseArguments(format.printFormat, format, longSize);
    if (!arguments || arguments->front().kind != Kind::String)
        return std::nullopt;

    std::size_t taken = 1;
    const auto take = [&] { return taken < arguments->size() ? std::move((*arguments)[taken++]) : Expression(); };

    PrintFormat compiled;
    for (Conversion& conversion : parsePrintf(arguments->front().text, longSize)) {
        Piece piece;
        if (conversion.takesWidth)
            piece.width = take();
        if (conversion.takesPrecision)
            piece.precision = take();
        if (conversion.letter != 0)
            piece.value = take();

        const bool hasLayout =
            isNumber(piece.width) == conversion.takesWidth && isNumber(piece.precision) == conversion.takesPrecision;
        if (!hasLayout || (conversion.letter != 0 && !canPrint(conversion, piece.value)))
            return std::nullopt;
        piece.conversion = std::move(conversion);
        compiled.pieces.push_back(std::move(piece));
    }

    // A format that prints none of its fields says less than they do.
    const bool hidesAll = compiled.pieces.size() == 1 && arguments->front().text.empty() && !format.fields.empty();
    if (taken < arguments->size() || (hidesAll && !format.find("__syscall_nr")))
        return std::nullopt;
    compiled.words = findWords(compiled.pieces);
    return compiled;
}

} // namespace tickscope::tracedat
