#include "io/bytemap.h"

#include <algorithm>
#include <bit>

// Highway compiles this file once for each set of instructions, and chooses among them when the program runs.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/bytemap.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tickscope::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t blockBytes = 64;
using Bytes = hn::CappedTag<std::uint8_t, blockBytes>;

/// One bit for each byte of a block.
struct BlockBits {
    std::uint64_t lineEnds = 0;
    std::uint64_t spaces = 0;
    std::uint64_t digits = 0;
    std::uint64_t equalsSigns = 0;
    std::uint64_t unclean = 0;
};

HWY_INLINE std::uint64_t bitsOf(hn::Mask<Bytes> mask)
{
    std::array<std::uint8_t, 8> bits{};
    hn::StoreMaskBits(Bytes(), mask, bits.data());
    return loadLittleEndian(bits.data());
}

HWY_INLINE BlockBits classify(const std::uint8_t* block)
{
    constexpr std::uint8_t escape = 0x1b;
    constexpr std::uint8_t noBreakSpaceStart = 0xc2;
    const Bytes tag;
    BlockBits bits;
    for (std::size_t at = 0; at < blockBytes; at += hn::Lanes(tag)) {
        const auto bytes = hn::LoadU(tag, block + at);
        bits.lineEnds |= bitsOf(hn::Eq(bytes, hn::Set(tag, '\n'))) << at;
        bits.spaces |= bitsOf(hn::Eq(bytes, hn::Set(tag, ' '))) << at;
        bits.digits |= bitsOf(hn::Lt(hn::Sub(bytes, hn::Set(tag, '0')), hn::Set(tag, 10))) << at;
        bits.equalsSigns |= bitsOf(hn::Eq(bytes, hn::Set(tag, '='))) << at;
        const auto isEscape = hn::Eq(bytes, hn::Set(tag, escape));
        bits.unclean |= bitsOf(hn::Or(isEscape, hn::Eq(bytes, hn::Set(tag, noBreakSpaceStart))));
    }
    return bits;
}

/// Needs room for a block's worth, and returns where the next goes.
HWY_INLINE std::uint32_t* writeLineEnds(std::uint64_t bits, std::size_t offset, std::uint32_t* next)
{
    // A block seldom has more than two, and writing two whether they are there or not spares an erratic branch.
    std::uint32_t* const end = next + std::popcount(bits);
    do {
        for (int written = 0; written < 2; ++written, bits &= bits - 1)
            *next++ = std::uint32_t(offset + std::size_t(std::countr_zero(bits)));
    } while (bits != 0);
    return end;
}

void scanText(std::string_view text, ByteMap::Output& output)
{
    const auto* const bytes = reinterpret_cast<const std::uint8_t*>(text.data());
    const std::size_t wholeBytes = text.size() - text.size() % blockBytes;
    std::array<std::uint8_t, blockBytes> lastBlock{};
    std::copy(bytes + wholeBytes, bytes + text.size(), lastBlock.begin());

    const auto [spaces, digits, equalsSigns] = output.bits;
    std::size_t lineCount = 0;
    std::uint64_t unclean = 0;
    for (std::size_t at = 0; at <= wholeBytes; at += blockBytes) {
        const BlockBits bits = classify(at < wholeBytes ? bytes + at : lastBlock.data());
        storeLittleEndian(spaces + at / 8, bits.spaces);
        storeLittleEndian(digits + at / 8, bits.digits);
        storeLittleEndian(equalsSigns + at / 8, bits.equalsSigns);
        unclean |= bits.unclean;

        if (lineCount + blockBytes > output.lineEnds.size())
            output.lineEnds.resize(2 * lineCount + blockBytes);
        std::uint32_t* const first = output.lineEnds.data();
        lineCount = std::size_t(writeLineEnds(bits.lineEnds, at, first + lineCount) - first);
    }
    output.lineCount = lineCount;
    output.mayNeedCleaning = unclean != 0;
}

} // namespace tickscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

namespace tickscope {

HWY_EXPORT(scanText);

void ByteMap::scan(std::string_view text)
{
    // There is a word for the block that the text ends in, and one more that bitsFrom() may read into.
    constexpr std::size_t wordBytes = 8;
    const std::size_t words = text.size() / 64 + 2;
    Output output{.lineEnds = m_lineEnds};
    for (std::size_t index = 0; index < classCount; ++index) {
        std::vector<std::uint8_t>& bits = m_bits[index];
        bits.resize(words * wordBytes);
        storeLittleEndian(&bits[bits.size() - wordBytes], 0);
        output.bits[index] = bits.data();
    }

    HWY_DYNAMIC_DISPATCH(scanText)(text, output);
    m_lineCount = output.lineCount;
    m_mayNeedCleaning = output.mayNeedCleaning;
}

} // namespace tickscope

#endif
