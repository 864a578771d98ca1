#include "io/output.h"

#include "base/text.h"
#include "io/file.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace tickscope {

namespace {

/// Where a path leads, also through a link to a file that is not there yet.
std::filesystem::path followLinks(std::filesystem::path path)
{
    constexpr int mostLinks = 40;
    std::error_code error;
    for (int links = 0; links < mostLinks && std::filesystem::is_symlink(path, error); ++links)
        path = path.parent_path() / std::filesystem::read_symlink(path, error);
    return path;
}

} // namespace

FileOutput::FileOutput(std::string path)
    : m_path(std::move(path))
{
    struct stat status {};
    const bool exists = stat(m_path.c_str(), &status) == 0;
    if (const auto inherited = descriptorNamedBy(m_path)) {
        m_descriptor = dup(*inherited);
    } else if (exists && !S_ISREG(status.st_mode)) {
        m_descriptor = open(m_path.c_str(), O_WRONLY | O_CLOEXEC);
    } else if (exists && access(m_path.c_str(), W_OK) == 0) {
        openDraft(&status);
    } else if (!exists && errno == ENOENT) {
        openDraft(nullptr);
    }
    if (m_descriptor < 0)
        fail();
}

void FileOutput::openDraft(const struct stat* replaced)
{
    // Through a symbolic link, replace the file and keep the link.
    const std::filesystem::path target = followLinks(m_path);
    m_target = target;
    m_draft = std::make_unique<Draft>(target.parent_path());
    m_descriptor = open(m_draft->path(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaced ? 0600 : 0666);
    if (m_descriptor < 0 || !replaced)
        return;

    // Only root can give a file away, but anyone can keep a group that they are in.
    const bool keepsGroup = fchown(m_descriptor, replaced->st_uid, replaced->st_gid) == 0
                         || fchown(m_descriptor, uid_t(-1), replaced->st_gid) == 0;
    // What the old group was allowed must not pass to another.
    fchmod(m_descriptor, replaced->st_mode & (keepsGroup ? 0777 : 0707));
}

FileOutput::~FileOutput()
{
    if (m_descriptor >= 0)
        close(m_descriptor);
}

void FileOutput::write(std::string_view bytes)
{
    constexpr std::size_t bufferBytes = 64 << 10;
    m_buffer += bytes;
    if (m_buffer.size() >= bufferBytes)
        flush();
}

void FileOutput::commit()
{
    flush();
    if (!m_draft)
        return;
    if (fsync(m_descriptor) != 0 || rename(m_draft->path(), m_target.c_str()) != 0)
        fail();
    m_draft.reset();
}

void FileOutput::commitAs(std::string path)
{
    m_path = path;
    m_target = std::move(path);
    commit();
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

std::optional<int> descriptorNamedBy(std::string_view path)
{
    if (path == "-" || path == "/dev/stdout")
        return STDOUT_FILENO;
    if (path == "/dev/stderr")
        return STDERR_FILENO;

    Scanner scanner(path);
    if (scanner.skip("/dev/fd/") || scanner.skip("/proc/self/fd/"))
        return parseInteger<int>(scanner.rest());
    return std::nullopt;
}

void writeFile(const std::string& path, std::string_view bytes)
{
    FileOutput output(path);
    output.write(bytes);
    output.commit();
}

void refuseToReplaceForeign(const std::string& path, std::string_view ourStart)
{
    std::error_code error;
    if (!std::filesystem::is_regular_file(path, error) || std::filesystem::is_empty(path, error))
        return;
    std::string start(ourStart.size(), '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    if (ourStart.empty() || start != ourStart)
        throw FileError(path + ": was not written by Tickscope, and will not be replaced; move it, or write elsewhere");
}

void refuseToOverwrite(const std::string& input, const std::string& output)
{
    std::error_code error;
    if (std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input, output, error))
        throw FileError(output + ": is an input, and will not be overwritten");
}

} // namespace tickscope
