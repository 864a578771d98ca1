#include "formats/linesource.h"

#include "base/text.h"
#include "io/filewindow.h"
#include "io/lines.h"

namespace tickscope {

EventText LineSource::read(Place place) const
{
    constexpr std::size_t windowBytes = 8 << 10;
    FileWindow window(m_file, windowBytes);
    EventText event;
    event.source = window.lineAt(place);
    m_syntax.split(event);
    if (!m_syntax.continues)
        return event;

    const std::string_view laterLines = after(window.from(place, windowBytes), "\n").value_or("");
    bool belongs = true;
    forEachLine(laterLines, 0, 0, [&](const Line& line) {
        belongs = belongs && m_syntax.continues(line.text);
        if (belongs)
            event.source.append("\n").append(line.text);
    });
    return event;
}

EventFields LineSource::readFields(Place place) const
{
    return m_syntax.readFields ? m_syntax.readFields(read(place).source) : EventSource::readFields(place);
}

EventSource::Cursor LineSource::cursor() const
{
    return [window = FileWindow(m_file, 256 << 10)](Place place) mutable { return window.lineAt(place); };
}

} // namespace tickscope
