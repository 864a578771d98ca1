#pragma once

#include "io/draft.h"

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <sys/stat.h>

namespace tickscope {

/// Somewhere to write. Everything here throws FileError with the path and the cause.
class Output {
public:
    virtual ~Output() = default;
    virtual void write(std::string_view bytes) = 0;
};

class StringOutput : public Output {
public:
    void write(std::string_view bytes) override { text += bytes; }

    std::string text;
};

/// Writes a file whole or not at all: nothing appears at the path until commit().
class FileOutput : public Output {
public:
    /// "-" is standard output.
    explicit FileOutput(std::string path);
    FileOutput(const FileOutput&) = delete;
    FileOutput& operator=(const FileOutput&) = delete;
    ~FileOutput() override;

    void write(std::string_view bytes) override;

    /// Lets the reader of a pipe have what was written so far.
    void flush();
    void commit();
    /// Gives the file another name in its folder, and leaves what is at its own as it is.
    void commitAs(std::string path);

private:
    void openDraft(const struct stat* replaced);
    [[noreturn]] void fail() const;

    std::string m_path;
    std::string m_target;
    /// Null when writing straight to a device or a pipe.
    std::unique_ptr<Draft> m_draft;
    int m_descriptor = -1;
    std::string m_buffer;
};

/// For an output like "-" or "/dev/fd/3". It is written as a stream, and never replaced, even where it leads to a file:
/// the shell may have opened that to append to it.
std::optional<int> descriptorNamedBy(std::string_view path);

void writeFile(const std::string& path, std::string_view bytes);

/// For a file whose name the user did not choose: throws FileError if it exists and does not begin like ours.
/// With an empty `ourStart`, none is ours.
void refuseToReplaceForeign(const std::string& path, std::string_view ourStart);
/// Throws FileError if the two paths lead to one file: an input is never overwritten.
void refuseToOverwrite(const std::string& input, const std::string& output);

} // namespace tickscope
