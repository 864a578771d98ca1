#include "io/rereadablefile.h"

#include "base/errors.h"

namespace tickscope {

namespace {

constexpr std::uint64_t pipeBytesInMemory = 1 << 20;
constexpr std::uint64_t pipeBytesKept = std::uint64_t{1} << 30;

} // namespace

class RereadableFile::Reading : public Stream {
public:
    explicit Reading(RereadableFile& source)
        : m_source(source)
    {
    }

    std::size_t read(char* buffer, std::size_t count) override
    {
        const std::size_t got = m_source.readAt(m_offset, buffer, count);
        m_offset += got;
        m_source.m_progress.report(m_offset, m_source.m_file->size());
        return got;
    }

private:
    RereadableFile& m_source;
    std::uint64_t m_offset = 0;
};

std::unique_ptr<Stream> RereadableFile::fromStart()
{
    return std::make_unique<Reading>(*this);
}

std::size_t RereadableFile::readAt(std::uint64_t offset, char* buffer, std::size_t count)
{
    if (m_file->isSeekable())
        return m_file->readAt(offset, buffer, count);
    if (offset < m_pipeBytes)
        return rereadPipe(offset, buffer, count);
    if (m_pipeEnded)
        return 0;

    const std::size_t got = m_file->readNext(buffer, count, m_progress);
    m_pipeEnded = got == 0;
    keepPipeBytes({buffer, got});
    return got;
}

std::size_t RereadableFile::rereadPipe(std::uint64_t offset, char* buffer, std::size_t count) const
{
    if (m_pipeBytes > pipeBytesKept)
        throw FileError(
            "must be read twice, to sort or unpack it, and is too long for that as a pipe: save it to a file first");
    if (offset < m_pipeStart.size())
        return m_pipeStart.copy(buffer, count, offset);
    return m_pipeRest->readAt(offset - m_pipeStart.size(), buffer, count);
}

void RereadableFile::keepPipeBytes(std::string_view bytes)
{
    m_pipeBytes += bytes.size();
    if (m_pipeBytes <= pipeBytesInMemory) {
        m_pipeStart += bytes;
    } else if (m_pipeBytes <= pipeBytesKept) {
        if (!m_pipeRest)
            m_pipeRest = File::temporary();
        m_pipeRest->append(bytes);
    } else {
        m_pipeRest.reset();
    }
}

} // namespace tickscope
