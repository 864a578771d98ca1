#pragma once

#include <string>
#include <string_view>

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
    void commit();

private:
    void flush();
    [[noreturn]] void fail() const;

    std::string m_path;
    std::string m_target;
    /// Empty when writing straight to a device or a pipe.
    std::string m_draft;
    int m_descriptor = -1;
    std::string m_buffer;
};

void writeFile(const std::string& path, std::string_view bytes);

/// Throws FileError if the two paths lead to one file: an input is never overwritten.
void refuseToOverwrite(const std::string& input, const std::string& output);

} // namespace tickscope
