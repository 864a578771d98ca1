#include "formats/ctf/metadata.h"

#include "base/errors.h"
#include "base/limits.h"
#include "base/text.h"
#include "io/folder.h"
#include "io/unicode.h"

#include <fmt/format.h>

namespace tickscope::ctf {

namespace {

constexpr std::string_view littleEndianMagic = "\x57\x1d\xd1\x75";
constexpr std::string_view bigEndianMagic = "\x75\xd1\x1d\x57";

bool hasPackets(std::string_view head)
{
    return head.starts_with(littleEndianMagic) || head.starts_with(bigEndianMagic);
}

/// Its metadata is a sequence of JSON texts, each after a record separator.
bool isVersion2(std::string_view head)
{
    return head.starts_with('\x1e');
}

std::string textOfPackets(std::string_view bytes)
{
    constexpr std::size_t contentSizeAt = 24;
    constexpr std::size_t packetSizeAt = 28;
    constexpr std::size_t headerBytes = 37;
    const bool isBigEndian = bytes.starts_with(bigEndianMagic);
    const auto bytesAt = [&](std::size_t offset) {
        std::size_t bits = 0;
        for (std::size_t index = 0; index < 4; ++index)
            bits = bits << 8 | static_cast<unsigned char>(bytes[offset + (isBigEndian ? index : 3 - index)]);
        return bits / 8;
    };

    std::string text;
    std::size_t offset = 0;
    while (offset + headerBytes <= bytes.size()) {
        const bool isOnlyPaddingLeft = bytes.find_first_not_of('\0', offset) == npos;
        if (isOnlyPaddingLeft)
            break;
        const std::size_t contentSize = bytesAt(offset + contentSizeAt);
        const std::size_t packetSize = bytesAt(offset + packetSizeAt);
        if (!hasPackets(bytes.substr(offset)) || contentSize < headerBytes || packetSize < contentSize)
            throw FileError(fmt::format("offset {}, below line {}: a packet's header is damaged", offset,
                                        std::ranges::count(text, '\n')));
        text += bytes.substr(offset + headerBytes, contentSize - headerBytes);
        if (offset + contentSize > bytes.size())
            throw FileError(fmt::format("line {}: it is cut, within a packet", std::ranges::count(text, '\n') + 1));
        offset += packetSize;
    }
    return text;
}

} // namespace

std::string_view Metadata::environmentOf(std::string_view name) const
{
    const auto found = environment.find(name);
    return found != environment.end() ? std::string_view(found->second) : "";
}

bool isMetadata(std::string_view head)
{
    if (hasPackets(head) || (isVersion2(head) && contains(head, "preamble")))
        return true;

    // The comment that it should begin with is often left out. A trace may quote such words, but not at a line's start.
    Scanner scanner(head);
    scanner.skip("\xef\xbb\xbf");
    const std::string_view text = trimmed(scanner.rest());
    const auto hasLine = [&](std::string_view start) {
        return text.starts_with(start) || contains(text, fmt::format("\n{}", start));
    };
    return text.starts_with("/* CTF") || hasLine("typealias ") || (hasLine("trace {") && contains(text, "byte_order"));
}

std::string readMetadataText(const std::shared_ptr<const RandomAccess>& file)
{
    if (file->size() > limits::metadataBytes)
        throw FileError(fmt::format("is larger than the limit of {} MiB", limits::metadataBytes >> 20));
    std::string bytes(file->size(), '\0');
    bytes.resize(file->readAt(0, bytes.data(), bytes.size()));

    if (const auto encoding = wideEncodingOf(bytes)) {
        // A character takes at most twice as many bytes in UTF-8.
        bytes.resize(2 * bytes.size());
        bytes.resize(convertToUtf8(*encoding, streamOf(file))->readFully(bytes.data(), bytes.size()));
    }
    std::string text = hasPackets(bytes) ? textOfPackets(bytes) : std::move(bytes);
    if (isVersion2(text))
        throw FileError("is of CTF 2, and Tickscope reads CTF 1.8. Have the tracer write that version");
    return text;
}

std::string_view withoutUnderscore(std::string_view name)
{
    return name.starts_with('_') ? name.substr(1) : name;
}

} // namespace tickscope::ctf
