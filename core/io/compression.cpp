#include "io/compression.h"

#include "base/errors.h"
#include "base/limits.h"
#include "base/text.h"

#include <fmt/format.h>

#define ZLIB_CONST
#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

namespace tickscope {

using namespace std::string_view_literals;

namespace {

using Fault = WrapperFault::Kind;
using Lost = WrapperFault::Lost;

enum class Outcome : std::uint8_t { More, StreamEnd, Corrupt };

/// A decoder that lacks memory has found nothing wrong with the file, so this is no damage to read past.
[[noreturn]] void failForMemory()
{
    throw FileError("there is not enough memory to unpack it");
}

/// One compressed stream. A step drops what it used from `input`, and what it filled from `output`.
class Decoder {
public:
    Decoder() = default;
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;
    virtual ~Decoder() = default;
    virtual Outcome step(std::string_view& input, std::span<char>& output) = 0;
};

/// zlib, liblzma and libbz2 name their buffers alike.
template <typename State, typename Function>
auto stepWithBuffers(State& state, std::string_view& input, std::span<char>& output, Function function)
{
    state.next_in = reinterpret_cast<decltype(state.next_in)>(const_cast<char*>(input.data()));
    state.avail_in = static_cast<decltype(state.avail_in)>(input.size());
    state.next_out = reinterpret_cast<decltype(state.next_out)>(output.data());
    state.avail_out = static_cast<decltype(state.avail_out)>(output.size());
    const auto status = function();
    input.remove_prefix(input.size() - state.avail_in);
    output = output.last(state.avail_out);
    return status;
}

class ZlibDecoder : public Decoder {
public:
    ZlibDecoder()
    {
        constexpr int gzipOrZlibHeader = 32;
        if (inflateInit2(&m_state, MAX_WBITS + gzipOrZlibHeader) != Z_OK)
            throw std::bad_alloc();
    }
    ~ZlibDecoder() override { inflateEnd(&m_state); }

    Outcome step(std::string_view& input, std::span<char>& output) override
    {
        const int status = stepWithBuffers(m_state, input, output, [&] { return inflate(&m_state, Z_NO_FLUSH); });
        if (status == Z_MEM_ERROR)
            failForMemory();
        if (status == Z_STREAM_END)
            return Outcome::StreamEnd;
        if (status == Z_OK || status == Z_BUF_ERROR)
            return Outcome::More;
        return Outcome::Corrupt;
    }

private:
    z_stream m_state{};
};

class LzmaDecoder : public Decoder {
public:
    LzmaDecoder()
    {
        constexpr std::uint64_t memoryLimit = std::uint64_t{1} << 30;
        if (lzma_auto_decoder(&m_state, memoryLimit, 0) != LZMA_OK)
            throw std::bad_alloc();
    }
    ~LzmaDecoder() override { lzma_end(&m_state); }

    Outcome step(std::string_view& input, std::span<char>& output) override
    {
        const lzma_ret status = stepWithBuffers(m_state, input, output, [&] { return lzma_code(&m_state, LZMA_RUN); });
        if (status == LZMA_MEM_ERROR)
            failForMemory();
        if (status == LZMA_MEMLIMIT_ERROR)
            throw FileError("needs more than the limit of 1 GiB of memory to unpack; unpack it with xz first");
        if (status == LZMA_STREAM_END)
            return Outcome::StreamEnd;
        if (status == LZMA_OK || status == LZMA_BUF_ERROR)
            return Outcome::More;
        return Outcome::Corrupt;
    }

private:
    lzma_stream m_state{};
};

class Bzip2Decoder : public Decoder {
public:
    Bzip2Decoder()
    {
        if (BZ2_bzDecompressInit(&m_state, 0, 0) != BZ_OK)
            throw std::bad_alloc();
    }
    ~Bzip2Decoder() override { BZ2_bzDecompressEnd(&m_state); }

    Outcome step(std::string_view& input, std::span<char>& output) override
    {
        const int status = stepWithBuffers(m_state, input, output, [&] { return BZ2_bzDecompress(&m_state); });
        if (status == BZ_MEM_ERROR)
            failForMemory();
        if (status == BZ_STREAM_END)
            return Outcome::StreamEnd;
        return status == BZ_OK ? Outcome::More : Outcome::Corrupt;
    }

private:
    bz_stream m_state{};
};

class ZstdDecoder : public Decoder {
public:
    ZstdDecoder()
    {
        if (!m_state)
            throw std::bad_alloc();
        // `zstd --long` makes windows that the library refuses by default.
        ZSTD_DCtx_setParameter(m_state, ZSTD_d_windowLogMax, ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    }
    ~ZstdDecoder() override { ZSTD_freeDStream(m_state); }

    Outcome step(std::string_view& input, std::span<char>& output) override
    {
        ZSTD_inBuffer from{input.data(), input.size(), 0};
        ZSTD_outBuffer to{output.data(), output.size(), 0};
        const std::size_t status = ZSTD_decompressStream(m_state, &to, &from);
        input.remove_prefix(from.pos);
        output = output.subspan(to.pos);
        if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
            failForMemory();
        if (status == 0)
            return Outcome::StreamEnd;
        return ZSTD_isError(status) ? Outcome::Corrupt : Outcome::More;
    }

private:
    ZSTD_DStream* m_state = ZSTD_createDStream();
};

std::unique_ptr<Decoder> makeDecoder(Compression compression)
{
    switch (compression) {
    case Compression::Zstd:
        return std::make_unique<ZstdDecoder>();
    case Compression::Xz:
    case Compression::Lzma:
        return std::make_unique<LzmaDecoder>();
    case Compression::Bzip2:
        return std::make_unique<Bzip2Decoder>();
    default:
        return std::make_unique<ZlibDecoder>();
    }
}

/// "BZh" alone could be text, so the magic number of a block, or of an empty stream's end, must follow the level.
bool startsBzip2(std::string_view head)
{
    constexpr std::size_t magicAt = 4;
    constexpr std::string_view blockMagic = "1AY&SY";
    constexpr char endMagicStart = '\x17';
    if (!head.starts_with("BZh") || head.size() < magicAt + blockMagic.size())
        return false;
    return head.substr(magicAt).starts_with(blockMagic) || head[magicAt] == endMagicStart;
}

class DecompressedStream : public Stream {
public:
    DecompressedStream(Compression compression, std::unique_ptr<Stream> source, WrapperFaults& faults)
        : m_compression(compression)
        , m_source(std::move(source))
        , m_decoder(makeDecoder(compression))
        , m_faults(faults)
    {
    }

    std::size_t read(char* buffer, std::size_t count) override
    {
        count = std::min(count, mostOutputAtOnce);
        std::span<char> output(buffer, count);
        while (m_decoder && output.size() == count)
            step(output);
        m_produced += count - output.size();
        checkLimits();
        return count - output.size();
    }

private:
    void step(std::span<char>& output)
    {
        std::string_view input = m_source.peek(0);
        if (input.empty())
            input = m_source.peek(inputAtOnce);
        const std::size_t offered = input.size();
        const std::size_t room = output.size();
        const Outcome outcome = m_decoder->step(input, output);
        const std::size_t used = offered - input.size();
        m_source.skip(used);
        m_consumed += used;

        const bool isStuck = used == 0 && room == output.size();
        if (outcome == Outcome::StreamEnd)
            startNextStream();
        else if (outcome == Outcome::Corrupt)
            stop(Fault::Damage, Lost::Anything,
                 "is corrupt at or before offset {}; what came out until then was kept, and may be wrong");
        else if (isStuck)
            stop(Fault::Damage, Lost::Rest, "is cut at offset {}; what came before was kept");
    }

    /// Streams can be joined with cat, and parallel compressors write several.
    void startNextStream()
    {
        skipPadding();
        const std::string_view next = m_source.peek(longestPrompt + 1);
        if (detectCompression(next) == m_compression) {
            m_decoder = makeDecoder(m_compression);
        } else if (next.empty()) {
            m_decoder.reset();
        } else {
            // Anything but a line of text may be a further stream whose start is damaged.
            const bool isPrompt = next.size() <= longestPrompt && printable(trimmed(next)) == trimmed(next);
            stop(Fault::TrailingData, isPrompt ? Lost::Nothing : Lost::Rest,
                 "ends at offset {}; the bytes after it were not read");
        }
    }

    /// xz allows any number of zeros between streams, and a terminal adds line ends.
    void skipPadding()
    {
        for (std::string_view next = m_source.peek(1); !next.empty(); next = m_source.peek(4096)) {
            const std::size_t padding = std::min(next.size(), next.find_first_not_of("\0\r\n"sv));
            m_source.skip(padding);
            m_consumed += padding;
            if (padding < next.size())
                return;
        }
    }

    void stop(Fault fault, Lost lost, std::string_view what)
    {
        addFaultOnce(m_faults, {fault, lost, "the compressed data " + fmt::format(fmt::runtime(what), m_consumed)});
        m_decoder.reset();
    }

    void checkLimits() const
    {
        if (m_produced > limits::unpackedBytes)
            throw FileError(fmt::format("unpacks to more than the limit of {} GiB", limits::unpackedBytes >> 30));
        if (m_produced > limits::unpackedBytesAtAnyRatio && m_produced / limits::unpackRatio > m_consumed)
            throw FileError(
                fmt::format("unpacks to more than the limit of {} times its size; if it is a trace, unpack it first",
                            limits::unpackRatio));
    }

    static constexpr std::size_t inputAtOnce = 128 << 10;
    static constexpr std::size_t mostOutputAtOnce = 16 << 20;
    static constexpr std::size_t longestPrompt = 200;

    Compression m_compression;
    PeekStream m_source;
    std::unique_ptr<Decoder> m_decoder;
    WrapperFaults& m_faults;
    std::uint64_t m_consumed = 0;
    std::uint64_t m_produced = 0;
};

} // namespace

std::optional<Compression> detectCompression(std::string_view head)
{
    if (head.starts_with("\x1f\x8b\x08"))
        return Compression::Gzip;
    // A skippable frame, as pzstd writes first, has any of 16 numbers.
    const bool isSkippable = head.size() >= 4 && (head[0] & 0xf0) == 0x50 && head.substr(1, 3) == "\x2a\x4d\x18";
    if (head.starts_with("\x28\xb5\x2f\xfd") || isSkippable)
        return Compression::Zstd;
    if (head.starts_with("\3757zXZ\0"sv))
        return Compression::Xz;
    if (head.starts_with("\x5d\0\0"sv))
        return Compression::Lzma;
    if (startsBzip2(head))
        return Compression::Bzip2;
    return std::nullopt;
}

std::unique_ptr<Stream> decompress(Compression compression, std::unique_ptr<Stream> source, WrapperFaults& faults)
{
    return std::make_unique<DecompressedStream>(compression, std::move(source), faults);
}

bool decompressBlock(Compression compression, std::string_view block, std::span<char> output)
{
    if (compression == Compression::Zstd) {
        const std::size_t size = ZSTD_decompress(output.data(), output.size(), block.data(), block.size());
        if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation)
            throw std::bad_alloc();
        return size == output.size();
    }

    uLongf size = output.size();
    const int status = uncompress(reinterpret_cast<Bytef*>(output.data()), &size,
                                  reinterpret_cast<const Bytef*>(block.data()), block.size());
    if (status == Z_MEM_ERROR)
        throw std::bad_alloc();
    return status == Z_OK && size == output.size();
}

} // namespace tickscope
