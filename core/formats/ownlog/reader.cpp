#include "formats/ownlog/reader.h"

#include "base/text.h"
#include "formats/linesource.h"
#include "formats/ownlog/logbuilder.h"
#include "symbols/symbols.h"

#include <fmt/format.h>

namespace tickscope {

namespace ownlog {

namespace {

class EventParser : public LineParser {
public:
    EventParser(std::shared_ptr<const Layout> layout, std::shared_ptr<const Symbols> symbols)
        : m_layout(std::move(layout))
        , m_symbols(std::move(symbols))
    {
    }

    EventText text(std::string_view line) override
    {
        read(line);
        std::string text(m_function);
        forEachField(
            [&](std::string_view name, std::string_view value) { text += fmt::format(" {}={}", name, value); });
        return {std::string(trimmed(text))};
    }

    EventFields fields(std::string_view line) override
    {
        read(line);
        m_fields.clear();
        if (!m_function.empty())
            m_fields.add("name", m_function);
        if (m_address)
            m_fields.add("address", m_layout->textOf(Part::Name, m_cells));
        forEachField([&](std::string_view name, std::string_view value) {
            m_fields.add(m_fields.keep(std::string(name)), withDecimalPoint(value));
        });

        return {.cpu = m_layout->indexOf(Part::Cpu) ? parseCpu(m_layout->textOf(Part::Cpu, m_cells)) : std::nullopt,
                .task = m_layout->textOf(Part::Task, m_cells),
                .function = m_function,
                .address = m_address,
                .own = &m_fields};
    }

    std::string_view searchedText(std::string_view line) override
    {
        if (!m_symbols)
            return line;
        read(line);
        m_searched = fmt::format("{} {}", line, m_function);
        return m_searched;
    }

private:
    void read(std::string_view line)
    {
        if (!m_layout->split(line, m_cells))
            m_cells.texts.clear();
        m_function = m_layout->textOf(Part::Name, m_cells);

        const auto address = m_symbols ? m_layout->addressIn(m_function) : std::nullopt;
        const auto function = address ? m_symbols->find(*address) : std::nullopt;
        m_address = function ? address : std::nullopt;
        if (function)
            m_function = m_symbols->nameOf(*function);
    }

    /// Filters and plots know no decimal comma.
    std::string_view withDecimalPoint(std::string_view text)
    {
        if (!contains(text, ",") || m_layout->time.comma == Comma::Unknown)
            return text;
        const auto number = parseValue(text, m_layout->time.comma);
        return number ? m_fields.keep(fmt::format("{}", *number)) : text;
    }

    /// A field is called after its title, in a form that a filter can name.
    template <typename Visitor>
    void forEachField(Visitor visit) const
    {
        for (std::size_t index = 0; index < m_cells.texts.size(); ++index) {
            const auto part = m_layout->partAt(index);
            const std::string_view text = m_cells.texts[index];
            std::string name = index < m_layout->titles.size() ? lowerCase(m_layout->titles[index]) : "";
            std::ranges::replace(name, ' ', '_');
            if (text.empty() || (m_layout->pattern && name.empty()))
                continue;

            if (part == Part::Value)
                visit("value", m_layout->textOf(Part::Value, m_cells));
            if (part)
                continue;

            if (!name.empty())
                visit(name, text);
            else if (isWordCharacter(text.front()) && contains(text, "="))
                visit(before(text, "="), after(text, "=").value_or(""));
            else
                visit(fmt::format("column{}", index + 1), text);
        }
    }

    std::shared_ptr<const Layout> m_layout;
    /// May be null.
    std::shared_ptr<const Symbols> m_symbols;
    LineCells m_cells;
    std::string m_function;
    std::optional<std::uint64_t> m_address;
    FieldList m_fields;
    std::string m_searched;
};

void read(Input& input, const ReadRequest& request, TraceBuilder& trace)
{
    const auto layout = std::make_shared<const Layout>(findLayout(input, request.options));

    Column<Entry> entries = readEntries(input, *layout, request, trace);
    buildLog(entries, *layout, request, trace, input.progress());
    if (describesLog(request.options))
        trace.addFact("read with", flagsOf(request.options));

    const auto makeParser = [layout, symbols = request.symbols] {
        return std::make_unique<EventParser>(layout, symbols);
    };
    if (input.keepsContent())
        trace.draft().source = std::make_unique<LineSource>(input.content(), LineSyntax{makeParser});
}

} // namespace

} // namespace ownlog

const Format ownLogFormat{.name = "log",
                          .title = "CSV log",
                          .expects = "a header like \"time,event,name\", or --columns or --pattern",
                          .recognises = ownlog::hasHeader,
                          .read = ownlog::read,
                          .options = {&clockHzOption, &symbolsOption, &ownlog::columnsOption, &ownlog::patternOption,
                                      &ownlog::callWordsOption, &ownlog::counterBitsOption}};

} // namespace tickscope
