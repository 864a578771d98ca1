#pragma once

#include "io/file.h"
#include "model/events.h"

#include <memory>
#include <string_view>

namespace tickscope {

/// How the events of a format with one on each line are taken apart.
struct LineSyntax {
    /// Fills what it can of an event, given its `source`.
    void (*split)(EventText& event) = nullptr;

    /// Whether a line after an event's belongs to it, like the frames of a stack trace. May be null.
    bool (*continues)(std::string_view line) = nullptr;

    /// Given an event's line and those that belong to it. Null for a format whose events have no named fields.
    EventFields (*readFields)(std::string_view source) = nullptr;
};

/// The events of such a format, placed by their offset.
class LineSource : public EventSource {
public:
    LineSource(std::shared_ptr<const File> file, LineSyntax syntax)
        : m_file(std::move(file))
        , m_syntax(syntax)
    {
    }

    EventText read(Place place) const override;
    EventFields readFields(Place place) const override;
    Cursor cursor() const override;

private:
    std::shared_ptr<const File> m_file;
    LineSyntax m_syntax;
};

} // namespace tickscope
