#include "io/folder.h"

#include "base/errors.h"
#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace tickscope {

namespace {

namespace fs = std::filesystem;

/// Opens its file for each read, as a folder can have more files than a process may keep open.
class ClosedFile final : public RandomAccess {
public:
    explicit ClosedFile(const fs::directory_entry& entry)
        : m_path(entry.path())
        , m_size(entry.file_size())
        , m_modified(entry.last_write_time())
    {
    }

    std::uint64_t size() const override { return m_size; }

    std::size_t readAt(std::uint64_t offset, char* buffer, std::size_t count) const override
    {
        if (offset >= m_size)
            return 0;
        try {
            return File::open(m_path)->readAt(offset, buffer, std::min<std::uint64_t>(count, m_size - offset));
        } catch (const FileError& error) {
            throw FileError(fmt::format("{}: {}", printable(m_path.filename().string()), error.what()));
        }
    }

    bool wasModified() const override
    {
        std::error_code error;
        return fs::file_size(m_path, error) != m_size || fs::last_write_time(m_path, error) != m_modified;
    }

private:
    fs::path m_path;
    std::uint64_t m_size;
    fs::file_time_type m_modified;
};

class FilePart final : public RandomAccess {
public:
    FilePart(std::shared_ptr<const File> file, std::uint64_t offset, std::uint64_t size)
        : m_file(std::move(file))
        , m_offset(offset)
        , m_size(size)
    {
    }

    std::uint64_t size() const override { return m_size; }

    std::size_t readAt(std::uint64_t offset, char* buffer, std::size_t count) const override
    {
        if (offset >= m_size)
            return 0;
        return m_file->readAt(m_offset + offset, buffer, std::min<std::uint64_t>(count, m_size - offset));
    }

    bool wasModified() const override { return m_file->wasModified(); }

private:
    std::shared_ptr<const File> m_file;
    std::uint64_t m_offset;
    std::uint64_t m_size;
};

class ContentStream : public Stream {
public:
    explicit ContentStream(std::shared_ptr<const RandomAccess> content)
        : m_content(std::move(content))
    {
    }

    std::size_t read(char* buffer, std::size_t count) override
    {
        const std::size_t got = m_content->readAt(m_offset, buffer, count);
        m_offset += got;
        return got;
    }

private:
    std::shared_ptr<const RandomAccess> m_content;
    std::uint64_t m_offset = 0;
};

[[noreturn]] void refuse(const fs::filesystem_error& error)
{
    const std::string where = error.path1().empty() ? "a folder in it" : printable(error.path1().string());
    throw FileError(fmt::format("{} cannot be read: {}", where, error.code().message()));
}

} // namespace

std::string_view FolderFile::baseNameOf(std::string_view name)
{
    return name.substr(name.rfind('/') + 1);
}

std::string_view FolderFile::folderNameOf(std::string_view name)
{
    const std::size_t slash = name.rfind('/');
    return slash == npos ? "" : name.substr(0, slash);
}

std::vector<std::string> findFoldersWith(const std::string& top, std::string_view fileName, const Progress& progress)
try {
    std::vector<std::string> folders;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(top)) {
        progress.throwIfCancelled();
        if (entry.path().filename() == fileName && entry.is_regular_file())
            folders.push_back(entry.path().parent_path());
    }
    std::ranges::sort(folders, naturalLess);
    return folders;
} catch (const fs::filesystem_error& error) {
    refuse(error);
}

std::vector<FolderFile> listFiles(const std::string& top, const std::string& folder)
try {
    std::vector<FolderFile> files;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        if (entry.is_regular_file())
            files.push_back({entry.path().lexically_relative(top), std::make_shared<ClosedFile>(entry)});
    }
    return files;
} catch (const fs::filesystem_error& error) {
    refuse(error);
}

std::shared_ptr<const RandomAccess> partOf(std::shared_ptr<const File> file, std::uint64_t offset, std::uint64_t size)
{
    return std::make_shared<FilePart>(std::move(file), offset, size);
}

std::unique_ptr<Stream> streamOf(std::shared_ptr<const RandomAccess> content)
{
    return std::make_unique<ContentStream>(std::move(content));
}

} // namespace tickscope
