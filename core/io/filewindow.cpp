#include "io/filewindow.h"

#include "base/text.h"
#include "io/lines.h"

namespace tickscope {

std::string_view FileWindow::from(std::uint64_t offset, std::size_t count)
{
    const std::uint64_t bytesLeft = offset < m_file->size() ? m_file->size() - offset : 0;
    count = std::size_t(std::min<std::uint64_t>(count, bytesLeft));

    const bool isInWindow = offset >= m_offset && offset + count <= m_offset + m_length;
    if (!isInWindow)
        moveTo(offset, count);
    return std::string_view(m_buffer.data(), m_length).substr(offset - m_offset);
}

void FileWindow::moveTo(std::uint64_t offset, std::size_t count)
{
    // A system call costs about as much as copying this much.
    constexpr std::size_t shortJump = 4 << 10;
    constexpr std::size_t widest = 128 << 10;
    const bool goesOn = offset >= m_offset && offset - m_offset <= m_length + shortJump;
    const std::size_t width = std::max({count, m_narrowest, goesOn ? std::min(2 * m_length, widest) : 0});

    m_offset = offset;
    m_length = 0;
    m_buffer.resize(std::max(m_buffer.size(), width));
    const std::size_t length = m_file->readAt(offset, m_buffer.data(), width);
    if (m_file->wasModified())
        throw FileError(fileHasChanged);
    m_length = length;
}

std::string_view FileWindow::lineAt(std::uint64_t offset)
{
    for (std::size_t wanted = 256;; wanted *= 4) {
        const std::string_view text = from(offset, wanted);
        const std::size_t end = text.find('\n');
        if (end != npos || text.size() < wanted) {
            m_nextLine = offset + (end != npos ? end + 1 : text.size());
            return cleanLine(text.substr(0, end), m_scratch);
        }
    }
}

} // namespace tickscope
