#include "io/output.h"

#include "io/file.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

namespace tickscope {

FileOutput::FileOutput(std::string path)
    : m_path(std::move(path))
{
    struct stat status {};
    const bool exists = stat(m_path.c_str(), &status) == 0;
    if (m_path == "-" || m_path == "/dev/stdout") {
        m_descriptor = dup(STDOUT_FILENO);
    } else if (exists && !S_ISREG(status.st_mode)) {
        m_descriptor = open(m_path.c_str(), O_WRONLY | O_CLOEXEC);
    } else if (!exists || access(m_path.c_str(), W_OK) == 0) {
        // Through a symbolic link, replace the file and keep the link.
        std::error_code error;
        const std::filesystem::path target =
            exists ? std::filesystem::canonical(m_path, error) : std::filesystem::path(m_path);
        static std::atomic<unsigned> serial = 0;
        m_target = target;
        m_draft = target.parent_path() / fmt::format(".tickscope-{}-{}.tmp", getpid(), serial++);
        m_descriptor =
            open(m_draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? status.st_mode & 0777 : 0666);
    }
    if (m_descriptor < 0)
        fail();
}

FileOutput::~FileOutput()
{
    if (m_descriptor >= 0)
        close(m_descriptor);
    if (!m_draft.empty())
        unlink(m_draft.c_str());
}

void FileOutput::write(std::string_view bytes)
{
    m_buffer += bytes;
    if (m_buffer.size() >= 64 << 10)
        flush();
}

void FileOutput::commit()
{
    flush();
    if (m_draft.empty())
        return;
    if (fsync(m_descriptor) != 0 || rename(m_draft.c_str(), m_target.c_str()) != 0)
        fail();
    m_draft.clear();
}

void FileOutput::flush()
{
    for (std::string_view rest = m_buffer; !rest.empty();) {
        const ssize_t written = ::write(m_descriptor, rest.data(), rest.size());
        if (written < 0 && errno != EINTR)
            fail();
        rest.remove_prefix(std::size_t(std::max<ssize_t>(0, written)));
    }
    m_buffer.clear();
}

void FileOutput::fail() const
{
    throw FileError(
        fmt::format("{}: cannot be written: {}", m_path == "-" ? "standard output" : m_path, systemError()));
}

void writeFile(const std::string& path, std::string_view bytes)
{
    FileOutput output(path);
    output.write(bytes);
    output.commit();
}

void refuseToOverwrite(const std::string& input, const std::string& output)
{
    std::error_code error;
    if (std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input, output, error))
        throw FileError(output + ": is an input, and will not be overwritten");
}

} // namespace tickscope
