#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace tickscope {

class Stream {
public:
    virtual ~Stream() = default;
    /// Reads at least one byte, or none at the end. Throws FileError and Cancelled.
    virtual std::size_t read(char* buffer, std::size_t count) = 0;
    /// Fills the buffer, unless the stream ends first.
    std::size_t readFully(char* buffer, std::size_t count);
    /// Reads to the end, for the sake of what reading does, such as checking a checksum.
    void skipRest();
};

/// A stream whose next bytes can be looked at before they are read.
class PeekStream : public Stream {
public:
    explicit PeekStream(std::unique_ptr<Stream> source)
        : m_source(std::move(source))
    {
    }

    /// At least `count` bytes, unless the stream ends first. Valid until the next call.
    std::string_view peek(std::size_t count);
    /// Drops bytes that were peeked at.
    void skip(std::size_t count) { m_position += count; }
    std::size_t read(char* buffer, std::size_t count) override;

private:
    std::unique_ptr<Stream> m_source;
    std::string m_buffer;
    std::size_t m_position = 0;
    bool m_ended = false;
};

/// A base for streams that rewrite another piece by piece.
class FilterStream : public Stream {
public:
    explicit FilterStream(std::unique_ptr<Stream> source)
        : m_source(std::move(source))
    {
    }

    std::size_t read(char* buffer, std::size_t count) final;

protected:
    /// Appends the rewritten start of `input` to `output`, and returns how much it used. It may leave a few
    /// bytes for the next call, unless `isLast`.
    virtual std::size_t filter(std::string_view input, bool isLast, std::string& output) = 0;

private:
    PeekStream m_source;
    std::string m_output;
    std::size_t m_position = 0;
};

} // namespace tickscope
