#pragma once

#include "io/file.h"
#include "model/events.h"

#include <functional>
#include <memory>
#include <string_view>

namespace tickscope {

/// Takes apart the events of a format that has one on each line. For one thread.
class LineParser {
public:
    virtual ~LineParser() = default;

    /// Each is given an event's line, and as far as LineSyntax asks for them, those that belong to it.
    /// EventText::source is filled in afterwards.
    virtual EventText text(std::string_view lines) = 0;

    /// The result may point into `lines`, and lasts until the next call.
    virtual EventFields fields(std::string_view lines) = 0;
    /// What a search looks through. A format that names addresses adds the name to the line.
    virtual std::string_view searchedText(std::string_view lines) { return lines; }
};

struct LineSyntax {
    std::function<std::unique_ptr<LineParser>()> makeParser;

    /// Whether a line after an event's belongs to it, like the frames of a stack trace. May be null.
    bool (*continues)(std::string_view line) = nullptr;

    /// Whether those lines hold fields of the event on this one. May be null.
    bool (*hasFieldsBelow)(std::string_view line) = nullptr;
};

template <typename Parser>
std::unique_ptr<LineParser> makeLineParser()
{
    return std::make_unique<Parser>();
}

/// The events of such a format, placed by their offset.
class LineSource : public EventSource {
public:
    LineSource(std::shared_ptr<const File> file, LineSyntax syntax)
        : m_file(std::move(file))
        , m_syntax(std::move(syntax))
    {
    }

    std::unique_ptr<EventCursor> cursor() const override;

private:
    std::shared_ptr<const File> m_file;
    LineSyntax m_syntax;
};

} // namespace tickscope
