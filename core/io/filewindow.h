#pragma once

#include "io/file.h"

namespace tickscope {

/// Reads a file through a window, which grows while it is read in order and shrinks at a jump. So neither many
/// neighbours nor a few far apart cost much. For one thread.
class FileWindow {
public:
    explicit FileWindow(std::shared_ptr<const RandomAccess> file, std::size_t narrowest = 512)
        : m_file(std::move(file))
        , m_narrowest(narrowest)
    {
    }

    /// At least `count` bytes from the offset on, unless the file ends first. Throws FileError if it has changed.
    std::string_view from(std::uint64_t offset, std::size_t count);
    /// The line at that offset, cleaned.
    std::string_view lineAt(std::uint64_t offset);
    /// Where the line after that one begins.
    std::uint64_t nextLine() const { return m_nextLine; }

private:
    void moveTo(std::uint64_t offset, std::size_t count);

    std::shared_ptr<const RandomAccess> m_file;
    std::size_t m_narrowest;

    /// The window is the first m_length bytes of the buffer.
    std::string m_buffer;
    std::size_t m_length = 0;
    std::uint64_t m_offset = 0;
    std::uint64_t m_nextLine = 0;
    std::string m_scratch;
};

} // namespace tickscope
