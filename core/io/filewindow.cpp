#include "io/filewindow.h"

#include "base/text.h"
#include "io/lines.h"

namespace tickscope {

std::string_view FileWindow::from(std::uint64_t offset, std::size_t count)
{
    const std::uint64_t bytesLeft = offset < m_file->size() ? m_file->size() - offset : 0;
    count = std::size_t(std::min<std::uint64_t>(count, bytesLeft));

    const bool isInWindow = offset >= m_offset && offset + count <= m_offset + m_window.size();
    if (!isInWindow) {
        m_offset = offset;
        m_window.resize(std::max(count, m_windowBytes));
        m_window.resize(m_file->readAt(offset, m_window.data(), m_window.size()));
        if (m_file->wasModified()) {
            m_window.clear();
            throw FileError("The file has changed since it was loaded. Reload it to see its text.");
        }
    }
    return std::string_view(m_window).substr(offset - m_offset);
}

std::string_view FileWindow::lineAt(std::uint64_t offset)
{
    for (std::size_t wanted = 256;; wanted *= 4) {
        const std::string_view text = from(offset, wanted);
        const std::size_t end = text.find('\n');
        if (end != npos || text.size() < wanted)
            return cleanLine(text.substr(0, end), m_scratch);
    }
}

} // namespace tickscope
