#include "formats/linesource.h"

#include "io/filewindow.h"

namespace tickscope {

namespace {

class LineCursor : public EventCursor {
public:
    LineCursor(std::shared_ptr<const File> file, const LineSyntax& syntax)
        : m_window(std::move(file))
        , m_syntax(syntax)
        , m_parser(syntax.makeParser())
    {
    }

    EventText text(Place place) override
    {
        const std::string_view lines = allLinesAt(place);
        EventText event = m_parser->text(lines);
        event.source = lines;
        return event;
    }

    const EventFields& fields(Place place) override
    {
        m_fields = m_parser->fields(linesWithFields(place));
        return m_fields;
    }

    std::string_view searchedText(Place place) override { return m_parser->searchedText(linesWithFields(place)); }

private:
    std::string_view linesWithFields(Place place)
    {
        const std::string_view line = m_window.lineAt(place);
        return m_syntax.hasFieldsBelow && m_syntax.hasFieldsBelow(line) ? allLinesAt(place) : line;
    }

    std::string_view allLinesAt(Place place)
    {
        constexpr std::size_t mostBytes = 64 << 10;
        m_lines = m_window.lineAt(place);
        while (m_syntax.continues && m_lines.size() < mostBytes) {
            place = m_window.nextLine();
            const std::string_view line = m_window.lineAt(place);
            if (!m_syntax.continues(line))
                break;
            m_lines.append("\n").append(line);
        }
        return m_lines;
    }

    FileWindow m_window;
    LineSyntax m_syntax;
    std::unique_ptr<LineParser> m_parser;
    std::string m_lines;
    EventFields m_fields;
};

} // namespace

std::unique_ptr<EventCursor> LineSource::cursor() const
{
    return std::make_unique<LineCursor>(m_file, m_syntax);
}

} // namespace tickscope
