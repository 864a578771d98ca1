#include "io/stream.h"

#include <algorithm>

namespace tickscope {

std::size_t Stream::readFully(char* buffer, std::size_t count)
{
    std::size_t done = 0;
    while (done < count) {
        const std::size_t got = read(buffer + done, count - done);
        if (got == 0)
            break;
        done += got;
    }
    return done;
}

void Stream::skipRest()
{
    constexpr std::size_t bufferBytes = 256 << 10;
    std::string buffer(bufferBytes, '\0');
    while (read(buffer.data(), buffer.size()) > 0) {}
}

std::string_view PeekStream::peek(std::size_t count)
{
    if (m_buffer.size() - m_position < count && !m_ended) {
        m_buffer.erase(0, m_position);
        m_position = 0;
        const std::size_t kept = m_buffer.size();
        m_buffer.resize(count);
        m_buffer.resize(kept + m_source->readFully(m_buffer.data() + kept, count - kept));
        m_ended = m_buffer.size() < count;
    }
    return std::string_view(m_buffer).substr(m_position);
}

std::size_t PeekStream::read(char* buffer, std::size_t count)
{
    if (m_position == m_buffer.size())
        return m_ended ? 0 : m_source->read(buffer, count);
    const std::size_t copied = m_buffer.copy(buffer, count, m_position);
    m_position += copied;
    return copied;
}

std::size_t FilterStream::read(char* buffer, std::size_t count)
{
    constexpr std::size_t pieceBytes = 64 << 10;
    while (m_position == m_output.size()) {
        const std::string_view input = m_source.peek(pieceBytes);
        if (input.empty())
            return 0;
        m_output.clear();
        m_position = 0;
        const bool isLast = input.size() < pieceBytes;
        const std::size_t used = filter(input, isLast, m_output);
        m_source.skip(isLast ? input.size() : used);
    }
    const std::size_t copied = m_output.copy(buffer, count, m_position);
    m_position += copied;
    return copied;
}

} // namespace tickscope
