#pragma once

#include "base/unaligned.h"

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace tickscope {

/// Where a text has its line ends, and the bytes that part its columns. One pass of the processor's widest vector
/// instructions finds them all, and a reader then steps over a run of bytes at once.
class ByteMap {
public:
    enum class Class : std::uint8_t { Space, Digit, EqualsSign };
    static constexpr std::size_t classCount = 3;

    /// How many bytes bitsFrom() tells of.
    static constexpr std::size_t reach = 56;

    /// Forgets the last text. The new one must be shorter than 4 GiB.
    void scan(std::string_view text);

    /// The offset of each '\n'.
    std::span<const std::uint32_t> lineEnds() const { return {m_lineEnds.data(), m_lineCount}; }

    /// Whether there is an escape, or the first byte of a no-break space.
    bool mayNeedCleaning() const { return m_mayNeedCleaning; }

    /// Bit n is set if the byte at `offset + n` is of the class. The offset must be within the text.
    std::uint64_t bitsFrom(std::size_t offset, Class wanted) const
    {
        const std::uint64_t word = loadLittleEndian(m_bits[std::size_t(wanted)].data() + offset / 8);
        return word >> offset % 8 & ((std::uint64_t{1} << reach) - 1);
    }

    /// What the vector code fills in.
    struct Output {
        std::array<std::uint8_t*, classCount> bits;
        std::vector<std::uint32_t>& lineEnds;
        std::size_t lineCount = 0;
        bool mayNeedCleaning = false;
    };

private:
    std::array<std::vector<std::uint8_t>, classCount> m_bits;
    std::vector<std::uint32_t> m_lineEnds;
    std::size_t m_lineCount = 0;
    bool m_mayNeedCleaning = false;
};

} // namespace tickscope
