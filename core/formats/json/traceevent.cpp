#include "formats/json/traceevent.h"

#include "formats/ftrace/ftracetext.h"
#include "io/filewindow.h"

#include <fmt/format.h>

#include <map>
#include <string>

namespace tickscope::json {

namespace {

std::string_view objectAt(FileWindow& window, std::uint64_t offset)
{
    constexpr std::size_t usualEventBytes = 512;
    for (std::size_t wanted = usualEventBytes;; wanted *= 4) {
        const std::string_view text = window.from(offset, wanted);
        const std::size_t length = valueLength(text);
        const bool reachesFileEnd = text.size() < wanted;
        if (length != incomplete || reachesFileEnd)
            return text.substr(0, length);
    }
}

} // namespace

std::size_t TraceEvent::scan(std::string_view text)
{
    *this = {};
    return scanObject(text, [this](std::string_view key, std::string_view value) {
        if (key == "ph")
            phase = value;
        else if (key == "ts")
            time = value;
        else if (key == "name")
            name = value;
        else if (key == "pid")
            pid = value;
        else if (key == "tid")
            tid = value;
        else if (key == "dur")
            duration = value;
        else if (key == "cat")
            category = value;
        else if (key == "args")
            arguments = value;
        else if (key == "id" || key == "id2")
            id = value;
    });
}

Phase TraceEvent::parsePhase() const
{
    // A phase is one letter in quotes.
    if (phase.size() != 3)
        return Phase::Other;

    switch (phase[1]) {
    case 'X':
        return Phase::Complete;
    case 'B':
        return Phase::Begin;
    case 'E':
        return Phase::End;
    case 'i':
    case 'I':
        return Phase::Instant;
    case 'C':
        return Phase::Counter;
    case 'b':
        return Phase::AsyncBegin;
    case 'e':
        return Phase::AsyncEnd;
    case 's':
        return Phase::FlowStart;
    case 't':
        return Phase::FlowStep;
    case 'f':
        return Phase::FlowEnd;
    case 'M':
        return Phase::Metadata;
    default:
        return Phase::Other;
    }
}

void JsonSource::addText(std::string_view text)
{
    const auto copy = File::temporary();
    copy->append(text);
    m_text = std::make_unique<LineSource>(copy, ftrace::eventLineSyntax);
}

EventText JsonSource::read(Place place) const
{
    const std::size_t file = fileOf(place);
    const std::uint64_t offset = offsetOf(place);
    if (file >= m_files.size())
        return m_text->read(offset);
    FileWindow window(m_files[file], 0);
    const std::string_view text = objectAt(window, offset);
    TraceEvent event;
    event.scan(text);
    EventText result{.task = fmt::format("{}/{}", textOf(event.pid), textOf(event.tid)),
                     .name = textOf(event.name),
                     .text = "ph=" + textOf(event.phase),
                     .source = std::string(text)};
    if (!event.duration.empty())
        result.text += fmt::format(" dur={}", event.duration);
    scanObject(event.arguments, [&](std::string_view key, std::string_view value) {
        result.arguments.emplace_back(key, textOf(value));
        result.text += fmt::format(" {}={}", key, result.arguments.back().second);
    });
    return result;
}

EventFields JsonSource::readFields(Place place) const
{
    if (fileOf(place) >= m_files.size())
        return m_text->readFields(offsetOf(place));
    return EventSource::readFields(place);
}

EventSource::Cursor JsonSource::cursor() const
{
    // Events are often not in time order, so a large window would mostly be read for nothing.
    static constexpr std::size_t windowBytes = 8 << 10;
    Cursor textCursor = m_text ? m_text->cursor() : Cursor();
    return [this, windows = std::map<std::size_t, FileWindow>(), text = std::move(textCursor)](Place place) mutable {
        const std::size_t file = fileOf(place);
        if (file >= m_files.size())
            return text(offsetOf(place));
        FileWindow& window = windows.try_emplace(file, m_files[file], windowBytes).first->second;
        return objectAt(window, offsetOf(place));
    };
}

} // namespace tickscope::json
