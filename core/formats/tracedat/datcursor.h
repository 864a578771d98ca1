#pragma once

#include "formats/tracedat/datfile.h"
#include "io/filewindow.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tickscope::tracedat {

/// Throws the FileError for damage at that offset of the file.
[[noreturn]] void refuse(std::uint64_t offset, std::string_view what);

/// Reads on from a place in a trace.dat file, or in a piece of it that is in memory: an option, or a section that was
/// unpacked. Reading past the end throws FileError.
class DatCursor {
public:
    DatCursor(const DatFile& dat, std::uint64_t offset);
    /// `origin` is where in the file the bytes came from.
    DatCursor(const DatFile& dat, std::uint64_t origin, std::string bytes);

    /// The offset in the file. For bytes in memory, it stays at their origin.
    std::uint64_t offset() const { return m_bytes ? m_origin : m_offset; }

    /// Whether the bytes in memory have all been read. A cursor on the file itself is never at its end.
    bool isAtEnd() const { return m_bytes && m_offset == m_bytes->size(); }

    /// The bytes are valid until the next call.
    std::string_view take(std::uint64_t count);

    /// An unsigned number of `size` bytes, in the file's byte order.
    std::uint64_t number(std::size_t size);

    /// Takes a length, and then that many bytes.
    std::string_view sized(std::size_t sizeOfLength);

    /// Takes a string that ends with a NUL.
    std::string word();

private:
    const DatFile& m_dat;
    FileWindow m_window;
    std::optional<std::string> m_bytes;
    std::uint64_t m_offset = 0;
    std::uint64_t m_origin = 0;
};

/// Unpacks the compressed block at that offset, which begins with its two sizes, and moves past it. Throws FileError.
std::string readCompressedBlock(const DatFile& dat, std::uint64_t& offset);

} // namespace tickscope::tracedat
