#pragma once

#include "io/file.h"
#include "model/events.h"

namespace tickscope {

/// Reads a file through a window, so that going through it in order costs few system calls. For one thread.
class FileWindow {
public:
    FileWindow(std::shared_ptr<const File> file, std::size_t windowBytes)
        : m_file(std::move(file))
        , m_windowBytes(windowBytes)
    {
    }

    /// At least `count` bytes from the offset on, unless the file ends first. Throws FileError if it has changed.
    std::string_view from(std::uint64_t offset, std::size_t count);
    /// The line at that offset, cleaned.
    std::string_view lineAt(std::uint64_t offset);

private:
    std::shared_ptr<const File> m_file;
    std::size_t m_windowBytes;
    std::string m_window;
    std::uint64_t m_offset = 0;
    std::string m_scratch;
};

/// The events of a format that has one on each line, placed by their offset.
class LineSource : public EventSource {
public:
    /// Fills what it can of an event, given its `source`.
    using Splitter = std::function<void(EventText& event)>;
    /// Whether a line after an event's belongs to it, like the frames of a stack trace.
    using Continues = bool (*)(std::string_view line);

    LineSource(std::shared_ptr<const File> file, Splitter splitter, Continues continues = nullptr)
        : m_file(std::move(file))
        , m_splitter(std::move(splitter))
        , m_continues(continues)
    {
    }

    EventText read(Place place) const override;
    Cursor cursor() const override;

private:
    std::shared_ptr<const File> m_file;
    Splitter m_splitter;
    Continues m_continues;
};

} // namespace tickscope
