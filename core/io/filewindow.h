#pragma once

#include "io/file.h"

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

} // namespace tickscope
