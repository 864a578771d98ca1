#include "io/unwrap.h"

#include "base/errors.h"
#include "base/text.h"
#include "io/archive.h"
#include "io/compression.h"
#include "io/monitorstamps.h"
#include "io/terminaltext.h"
#include "io/unicode.h"

#include <fmt/format.h>

namespace tickscope {

namespace {

/// How much of a stream is looked at to tell which wrapper it has.
constexpr std::size_t sniffedBytes = 4096;

struct AtraceStart {
    std::size_t offset;
    /// Each terminal that the data came through has put one more CR before every LF.
    int carriageReturns;
};

bool endsLinesWithCrOnly(std::string_view head)
{
    const bool hasLfOrNul = head.find_first_of(std::string_view("\n\0", 2)) != npos;
    return !hasLfOrNul && std::ranges::count(head, '\r') > 1;
}

/// The two bytes of a zlib header, read as one number, are a multiple of 31.
bool startsWithZlibHeader(std::string_view bytes)
{
    constexpr char deflateWith32KWindow = '\x78';
    constexpr int checkDivisor = 31;
    if (bytes.size() < 2 || bytes[0] != deflateWith32KWindow)
        return false;

    // "x " passes the check too, but it is text.
    const int header = deflateWith32KWindow << 8 | static_cast<unsigned char>(bytes[1]);
    return header % checkDivisor == 0 && bytes[1] != ' ';
}

/// `atrace -z` writes "TRACE:", a line end and a zlib stream, perhaps after a line about its progress.
std::optional<AtraceStart> findCompressedAtrace(std::string_view head)
{
    constexpr std::size_t latestStart = 512;
    constexpr std::size_t mostReturns = 2;

    Scanner scanner(after(head.substr(0, latestStart), "TRACE:").value_or(""));
    const auto returns = scanner.takeWhile([](char c) { return c == '\r'; }).size();
    if (returns > mostReturns || !scanner.skip('\n') || !startsWithZlibHeader(scanner.rest()))
        return std::nullopt;
    return AtraceStart{std::size_t(scanner.rest().data() - head.data()), int(returns)};
}

std::unique_ptr<Stream> unpackAtrace(std::unique_ptr<PeekStream> stream, AtraceStart start, WrapperFaults& faults)
{
    stream->skip(start.offset);
    std::unique_ptr<Stream> packed = std::move(stream);
    for (int i = 0; i < start.carriageReturns; ++i)
        packed = undoCrLf(std::move(packed));
    return decompress(Compression::Zlib, std::move(packed), faults);
}

} // namespace

Unwrapped takeOffWrappers(std::unique_ptr<Stream> source, WrapperFaults& faults, MonitorStamps stamps)
{
    for (std::size_t wrappers = 0;; ++wrappers) {
        checkWrapperCount(wrappers);
        auto stream = std::make_unique<PeekStream>(std::move(source));
        const std::string_view head = stream->peek(sniffedBytes);
        const auto compression = detectCompression(head);
        if (!compression && ArchiveStream::recognises(head))
            return {std::move(stream), wrappers > 0};

        if (compression)
            source = decompress(*compression, std::move(stream), faults);
        else if (const auto atrace = findCompressedAtrace(head))
            source = unpackAtrace(std::move(stream), *atrace, faults);
        else if (const auto encoding = wideEncodingOf(head))
            source = convertToUtf8(*encoding, std::move(stream));
        else if (endsLinesWithCrOnly(head))
            source = endLinesAtCr(std::move(stream));
        else if (stamps == MonitorStamps::Drop && hasMonitorStamps(head))
            source = dropMonitorStamps(std::move(stream));
        else
            return {std::move(stream), wrappers > 0};
    }
}

void checkWrapperCount(std::size_t count)
{
    constexpr std::size_t mostWrappers = 4;
    if (count > mostWrappers)
        throw FileError(fmt::format("is packed more than the limit of {} times over", mostWrappers));
}

} // namespace tickscope
