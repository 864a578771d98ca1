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
    for (std::size_t wanted = 512;; wanted *= 4) {
        const std::string_view text = window.from(offset, wanted);
        if (const std::size_t length = valueLength(text); length != incomplete || text.size() < wanted)
            return text.substr(0, length);
    }
}

} // namespace

std::size_t TraceEvent::scan(std::string_view text)
{
    *this = {};
    return scanObject(text, [this](std::string_view key, std::string_view value) {
        std::string_view* member = key == "ph"                 ? &phase
                                 : key == "ts"                 ? &time
                                 : key == "name"               ? &name
                                 : key == "pid"                ? &pid
                                 : key == "tid"                ? &tid
                                 : key == "dur"                ? &duration
                                 : key == "cat"                ? &category
                                 : key == "args"               ? &arguments
                                 : key == "id" || key == "id2" ? &id
                                                               : nullptr;
        if (member)
            *member = value;
    });
}

void JsonSource::addText(std::string_view text)
{
    const auto copy = File::temporary();
    copy->append(text);
    m_text = std::make_unique<LineSource>(copy, ftrace::eventLineSyntax);
}

EventText JsonSource::read(Place place) const
{
    const std::size_t file = place >> offsetBits;
    const std::uint64_t offset = place - placeOf(file, 0);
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
    const std::size_t file = place >> offsetBits;
    return file < m_files.size() ? EventSource::readFields(place) : m_text->readFields(place - placeOf(file, 0));
}

EventSource::Cursor JsonSource::cursor() const
{
    return [this, windows = std::map<std::size_t, FileWindow>(),
            text = m_text ? m_text->cursor() : Cursor()](Place place) mutable {
        const std::size_t file = place >> offsetBits;
        const std::uint64_t offset = place - placeOf(file, 0);
        // Events are often not in time order, so a large window would mostly be read for nothing.
        return file < m_files.size() ? objectAt(windows.try_emplace(file, m_files[file], 8 << 10).first->second, offset)
                                     : text(offset);
    };
}

} // namespace tickscope::json
