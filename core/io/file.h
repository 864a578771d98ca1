#pragma once

#include "base/progress.h"

#include <memory>
#include <string>
#include <string_view>

namespace tickscope {

/// Bytes that any thread can read by their offset.
class RandomAccess {
public:
    virtual ~RandomAccess() = default;

    virtual std::uint64_t size() const = 0;

    /// Fills the buffer, unless the bytes end first. Throws FileError.
    virtual std::size_t readAt(std::uint64_t offset, char* buffer, std::size_t count) const = 0;

    /// Whether what was opened has been written to since.
    virtual bool wasModified() const = 0;
};

/// An open file, read by offset from any thread. It is never mapped: a mapping crashes when the file shrinks.
class File final : public RandomAccess {
public:
    /// "-" is standard input. Throws FileError.
    static std::shared_ptr<File> open(const std::string& path);
    /// An unlinked file to append to and read back. Throws FileError.
    static std::shared_ptr<File> temporary();

    File(int descriptor, std::string path);
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File() override;

    /// False for a pipe, and for files such as tracefs's that have no size and can be read only in order.
    bool isSeekable() const { return m_seekable; }
    std::uint64_t size() const override { return m_size; }
    int descriptor() const { return m_descriptor; }
    std::size_t readAt(std::uint64_t offset, char* buffer, std::size_t count) const override;
    /// Reads what a pipe has, waiting for it until cancelled. 0 at its end.
    std::size_t readNext(char* buffer, std::size_t count, const Progress& progress) const;
    void append(std::string_view bytes);

    bool wasModified() const override;
    /// As wasModified(), and also true if its name now leads to another file, or to none.
    bool wasModifiedOrReplaced() const;

private:
    int m_descriptor;
    std::string m_path;
    bool m_seekable = false;
    std::uint64_t m_size = 0;
    std::int64_t m_modified = 0;
    std::uint64_t m_inode = 0;
};

/// What a reader says that finds the file modified when it comes back for an event.
constexpr const char* fileHasChanged = "The file has changed since it was loaded. Reload it to see its text.";

/// The system's words for errno.
std::string systemError();

} // namespace tickscope
