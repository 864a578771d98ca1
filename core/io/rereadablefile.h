#pragma once

#include "io/file.h"
#include "io/stream.h"

#include <memory>
#include <string>

namespace tickscope {

/// A file that can be read from its start several times, even if it is a pipe. What a pipe gives is kept for that,
/// until there is too much of it.
class RereadableFile {
public:
    RereadableFile(std::shared_ptr<const File> file, Progress& progress)
        : m_file(std::move(file))
        , m_progress(progress)
    {
    }

    /// The stream reports its progress, and must not outlive this object.
    std::unique_ptr<Stream> fromStart();

private:
    class Reading;

    std::size_t readAt(std::uint64_t offset, char* buffer, std::size_t count);
    std::size_t rereadPipe(std::uint64_t offset, char* buffer, std::size_t count) const;
    void keepPipeBytes(std::string_view bytes);

    std::shared_ptr<const File> m_file;
    Progress& m_progress;

    /// A pipe's start is kept in memory, and the rest in a temporary file.
    std::string m_pipeStart;
    std::shared_ptr<File> m_pipeRest;
    std::uint64_t m_pipeBytes = 0;
    bool m_pipeEnded = false;
};

} // namespace tickscope
