#include "formats/json/jsonsource.h"

#include "formats/ftrace/eventparser.h"
#include "formats/json/traceevent.h"
#include "io/filewindow.h"

#include <fmt/format.h>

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

/// The members of an object within an object are called "a.b".
void addArguments(FieldList& fields, std::string_view object, const std::string& prefix, std::size_t depth)
{
    // Each level is scanned once for every level above it.
    constexpr std::size_t deepest = 8;
    scanObject(object, [&](std::string_view key, std::string_view value) {
        const std::string_view name = prefix.empty() ? key : fields.keep(prefix + std::string(key));
        if (value.starts_with('{') && depth < deepest)
            addArguments(fields, value, std::string(name) + '.', depth + 1);
        else
            fields.add(name, value.starts_with('"') ? fields.keep(textOf(value)) : value);
    });
}

/// An argument hides a member of the same name.
void addMember(FieldList& fields, const FieldName& name, std::string_view value)
{
    if (!value.empty() && !fields.has(name))
        fields.add(name.text(), fields.keep(textOf(value)));
}

const FieldName phaseField{"ph"};
const FieldName durationField{"dur"};
const FieldName categoryField{"cat"};
const FieldName idField{"id"};

} // namespace

class JsonSource::Cursor : public EventCursor {
public:
    explicit Cursor(const JsonSource& source)
        : m_source(source)
        , m_text(source.m_text ? source.m_text->cursor() : nullptr)
    {
    }

    EventText text(Place place) override
    {
        if (isOfText(place))
            return m_text->text(offsetOf(place));

        TraceEvent event;
        EventText result{.source = std::string(searchedText(place))};
        event.scan(result.source);
        result.text = "ph=" + textOf(event.phase);
        if (!event.duration.empty())
            result.text += fmt::format(" dur={}", event.duration);

        FieldList arguments;
        addArguments(arguments, event.arguments, {}, 0);
        for (std::size_t index = 0; index < arguments.size(); ++index)
            result.text += fmt::format(" {}={}", arguments.nameAt(index), arguments.textAt(index));
        return result;
    }

    const EventFields& fields(Place place) override
    {
        if (isOfText(place))
            return m_text->fields(offsetOf(place));

        TraceEvent event;
        event.scan(searchedText(place));
        m_own.clear();
        addArguments(m_own, event.arguments, {}, 0);
        addMember(m_own, phaseField, event.phase);
        addMember(m_own, durationField, event.duration);
        addMember(m_own, categoryField, event.category);
        addMember(m_own, idField, event.id);

        m_thread = {textOf(event.pid), textOf(event.tid)};
        const auto& [process, thread] = m_thread;
        m_fields = {.pid = parseInteger<std::int64_t>(thread), .process = process, .own = &m_own};
        const auto named = m_source.m_threadNames.find(m_thread);
        if (named != m_source.m_threadNames.end() && !named->second.empty())
            m_fields.task = named->second;
        else if (!m_fields.pid)
            m_fields.task = thread;
        return m_fields;
    }

    std::string_view searchedText(Place place) override
    {
        if (isOfText(place))
            return m_text->searchedText(offsetOf(place));

        const std::size_t file = fileOf(place);
        FileWindow& window = m_windows.try_emplace(file, m_source.m_files[file]).first->second;
        return objectAt(window, offsetOf(place));
    }

private:
    bool isOfText(Place place) const { return fileOf(place) >= m_source.m_files.size(); }

    const JsonSource& m_source;
    std::unique_ptr<EventCursor> m_text;
    std::map<std::size_t, FileWindow> m_windows;
    ThreadNames::key_type m_thread;
    FieldList m_own;
    EventFields m_fields;
};

void JsonSource::addText(std::string_view text)
{
    const auto copy = File::temporary();
    copy->append(text);
    m_text = std::make_unique<LineSource>(copy, ftrace::eventLineSyntax);
}

std::unique_ptr<EventCursor> JsonSource::cursor() const
{
    return std::make_unique<Cursor>(*this);
}

} // namespace tickscope::json
