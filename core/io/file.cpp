#include "io/file.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <system_error>

namespace tickscope {

namespace {

std::int64_t modificationTime(const struct stat& status)
{
    return std::int64_t(std::uint64_t(status.st_mtim.tv_sec) * 1'000'000'000 + std::uint64_t(status.st_mtim.tv_nsec));
}

} // namespace

std::string systemError()
{
    return std::generic_category().message(errno);
}

std::shared_ptr<File> File::open(const std::string& path)
{
    // Without O_NONBLOCK, opening a FIFO that has no writer yet could not be cancelled.
    const int descriptor =
        path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        throw FileError("cannot be opened: " + systemError());
    auto file = std::make_shared<File>(descriptor, path == "-" ? "" : path);
    struct stat status {};
    if (fstat(descriptor, &status) != 0)
        throw FileError("cannot be opened: " + systemError());
    if (S_ISDIR(status.st_mode))
        throw FileError("is a folder, not a trace file");
    file->m_seekable = S_ISREG(status.st_mode) && status.st_size > 0 && lseek(descriptor, 0, SEEK_CUR) == 0;
    file->m_size = file->m_seekable ? std::uint64_t(status.st_size) : 0;
    file->m_modified = modificationTime(status);
    file->m_inode = status.st_ino;
    return file;
}

std::shared_ptr<File> File::temporary()
{
    // /var/tmp comes before /tmp, which is often held in memory.
    for (const char* folder : {static_cast<const char*>(secure_getenv("TMPDIR")), "/var/tmp", "/tmp"}) {
        if (!folder || !*folder)
            continue;
        std::string path = fmt::format("{}/tickscope-XXXXXX", folder);
        if (const int descriptor = mkostemp(path.data(), O_CLOEXEC); descriptor >= 0) {
            unlink(path.c_str());
            return std::make_shared<File>(descriptor, "");
        }
    }
    throw FileError("no temporary file can be made (set TMPDIR): " + systemError());
}

File::File(int descriptor, std::string path)
    : m_descriptor(descriptor)
    , m_path(std::move(path))
{
}

File::~File()
{
    close(m_descriptor);
}

std::size_t File::readAt(std::uint64_t offset, char* buffer, std::size_t count) const
{
    // What is appended to the file later is not part of this recording.
    if (offset >= m_size)
        return 0;
    count = std::size_t(std::min<std::uint64_t>(count, m_size - offset));
    std::size_t done = 0;
    while (done < count) {
        const ssize_t got = pread(m_descriptor, buffer + done, count - done, off_t(offset + done));
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            throw FileError(fmt::format("cannot be read at offset {}: {}", offset + done, systemError()));
        done += std::size_t(std::max<ssize_t>(0, got));
    }
    return done;
}

std::size_t File::readNext(char* buffer, std::size_t count, const Progress& progress) const
{
    constexpr int millisBetweenCancelChecks = 100;
    for (;;) {
        progress.throwIfCancelled();
        pollfd request{m_descriptor, POLLIN, 0};
        if (poll(&request, 1, millisBetweenCancelChecks) <= 0)
            continue;
        const ssize_t got = read(m_descriptor, buffer, count);
        if (got >= 0)
            return std::size_t(got);
        if (errno != EINTR && errno != EAGAIN)
            throw FileError("cannot be read: " + systemError());
    }
}

void File::append(std::string_view bytes)
{
    while (!bytes.empty()) {
        const ssize_t written = write(m_descriptor, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR)
            throw FileError("a temporary copy cannot be written (set TMPDIR to a folder with room): " + systemError());
        const auto count = std::size_t(std::max<ssize_t>(0, written));
        bytes.remove_prefix(count);
        m_size += count;
    }
}

bool File::wasModified() const
{
    if (!m_seekable)
        return false;

    struct stat status {};
    if (fstat(m_descriptor, &status) != 0)
        return true;
    return std::uint64_t(status.st_size) != m_size || modificationTime(status) != m_modified;
}

bool File::wasModifiedOrReplaced() const
{
    if (wasModified())
        return true;
    if (!m_seekable || m_path.empty())
        return false;

    struct stat status {};
    return stat(m_path.c_str(), &status) != 0 || status.st_ino != m_inode;
}

} // namespace tickscope
