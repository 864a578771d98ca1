#include "formats/tracedat/printedfields.h"

#include "base/text.h"
#include "formats/tracedat/evaluator.h"

#include <fmt/format.h>

#include <set>

namespace tickscope::tracedat {

PrintedFields::PrintedFields(const Printer& printer, const EventFormat& format)
    : m_printer(printer)
    , m_format(format)
    , m_printFormat(printer.printFormatOf(format))
    , m_recorded(printer, format)
    , m_words(format.fields.size())
{
    if (!m_printFormat)
        return;

    std::set<std::string_view> taken;
    for (const PrintFormat::Word& word : m_printFormat->words) {
        const auto index = format.indexOf(word.name);
        const bool isOfOtherField = index && word.field != &format.fields[*index];
        if (isOfOtherField || !taken.insert(word.name).second)
            continue;

        if (index)
            m_words[*index] = &word;
        else
            m_words.push_back(&word);
    }
}

void PrintedFields::setRecord(const Record& record)
{
    m_record = record;
    m_recorded.setRecord(record);
    m_texts.clear();
}

std::size_t PrintedFields::indexOf(const FieldName& name) const
{
    if (const auto index = m_recorded.find(name))
        return *index;
    for (std::size_t index = m_recorded.size(); index < size(); ++index) {
        if (m_words[index]->name == name.text())
            return index;
    }
    return absent;
}

std::string_view PrintedFields::nameAt(std::size_t index) const
{
    return isRecorded(index) ? m_recorded.nameAt(index) : m_words[index]->name;
}

std::string_view PrintedFields::textAt(std::size_t index) const
{
    if (isRecorded(index) && m_format.fields[index].type == Field::Type::Stack) {
        const auto functions = m_printer.stack(m_format.fields[index], m_record);
        return m_texts.emplace_front(fmt::format("{}", fmt::join(functions, " <- ")));
    }

    const PrintFormat::Word* word = m_words[index];
    const bool isPlainText = isRecorded(index) && m_format.fields[index].type == Field::Type::Text;
    if (!word || isPlainText)
        return m_recorded.textAt(index);

    const Evaluator evaluator(m_printer, m_record);
    const auto pieces = m_printFormat->piecesOf(*word);
    std::string text = word->hasHexPrefix ? "0x" : "";
    for (const PrintFormat::Piece& piece : pieces) {
        if (&piece != &pieces.front())
            text += piece.conversion.before;
        text += evaluator.print(piece);
    }
    return trimmed(m_texts.emplace_front(std::move(text)));
}

std::optional<Wide> PrintedFields::numberAt(std::size_t index) const
{
    if (isRecorded(index))
        return m_recorded.numberAt(index);

    const auto pieces = m_printFormat->piecesOf(*m_words[index]);
    const Conversion& conversion = pieces.front().conversion;
    if (pieces.size() == 1 && conversion.isOfInteger()) {
        const bool isSigned = isOneOf(conversion.letter, "di");
        const std::uint64_t evaluated = Evaluator(m_printer, m_record).integerOf(pieces.front().value).bits;
        const std::uint64_t bits = extendBits(evaluated, conversion.size, isSigned);
        return isSigned ? Wide(std::int64_t(bits)) : Wide(bits);
    }

    // A word has the number of the field that it is made of, unless it is a number itself, as "%llu.%09u" is.
    const Field* field = m_words[index]->field;
    if (!field || !field->isScalar() || parseFieldNumber(textAt(index)))
        return std::nullopt;
    return field->isSigned ? Wide(m_record.number(*field)) : Wide(m_record.bits(*field));
}

std::optional<Number> PrintedFields::valueAt(std::size_t index) const
{
    if (const auto number = numberAt(index))
        return Number(*number);
    return parseFieldNumber(textAt(index));
}

std::optional<std::uint64_t> PrintedFields::addressAt(std::size_t index) const
{
    return isRecorded(index) ? m_recorded.addressAt(index) : std::nullopt;
}

} // namespace tickscope::tracedat
