#include "formats/perfetto/framing.h"

#include "base/errors.h"
#include "base/limits.h"
#include "formats/perfetto/faults.h"
#include "io/compression.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <optional>

namespace tickscope::perfetto {

namespace {

/// Field 1, with a length.
constexpr char packetTag = '\x0a';
constexpr std::size_t longestHeader = 2 * std::size_t(protozero::max_varint_length);

/// The tag of a field beside the packets, or of a packet, and what says how long it is.
struct Header {
    bool isPacket = false;
    std::size_t size = 0;
    std::uint64_t length = 0;
};

/// Throws Malformed.
Header readHeader(std::string_view bytes)
{
    protozero::pbf_reader reader(bytes.data(), bytes.size());
    reader.next();
    if (reader.wire_type() != protozero::pbf_wire_type::length_delimited) {
        reader.skip();
        return {.size = bytes.size() - reader.length()};
    }

    const char* at = reader.data().data();
    const std::uint64_t length = protozero::decode_varint(&at, bytes.data() + bytes.size());
    return {.isPacket = reader.tag() == 1, .size = std::size_t(at - bytes.data()), .length = length};
}

class BytesStream : public Stream {
public:
    explicit BytesStream(std::string_view bytes)
        : m_bytes(bytes)
    {
    }

    std::size_t read(char* buffer, std::size_t count) override
    {
        const std::size_t copied = m_bytes.copy(buffer, count);
        m_bytes.remove_prefix(copied);
        return copied;
    }

private:
    std::string_view m_bytes;
};

class PacketWalker {
public:
    PacketWalker(Content& content, ProblemLog& problems, Progress& progress, const PacketVisitor& visitor)
        : m_content(content)
        , m_faults(content, problems)
        , m_progress(progress)
        , m_visitor(visitor)
    {
    }

    void walkFile()
    {
        const std::uint64_t size = m_content.file()->size();
        FileWindow window(m_content.file());
        const auto read = [&](std::uint64_t offset, std::size_t count) {
            m_offset = offset;
            m_progress.report(offset, 2 * size);
            return window.from(offset, count).substr(0, count);
        };
        walk(size, read, 0);
        m_content.flush();
    }

private:
    /// `read(offset, count)` gives that much of `size` bytes, or what is left of them.
    template <typename Read>
    void walk(std::uint64_t size, Read read, std::size_t depth)
    {
        for (std::uint64_t at = 0; at < size;) {
            const auto header = headerOf(read(at, longestHeader));
            if (!header)
                return;
            if (header->isPacket && header->length > limits::packetBytes)
                refuse(fmt::format("says that it has {} bytes, which is past the limit of {} MiB", header->length,
                                   limits::packetBytes >> 20));
            if (header->length > size - at - header->size) {
                noteDamage(fmt::format("is cut: it should have {} bytes, and {} are left", header->length,
                                       size - at - header->size));
                return;
            }

            const std::size_t wholeSize = header->size + header->length;
            if (header->isPacket)
                take(read(at, wholeSize), header->size, depth);
            else
                m_faults.log().note(skippedPacket, 0, fmt::format("the field at offset {} is no packet", m_offset));
            at += wholeSize;
        }
    }

    std::optional<Header> headerOf(std::string_view bytes)
    {
        try {
            return readHeader(bytes);
        } catch (const protozero::end_of_buffer_exception&) {
            noteDamage("is cut");
        } catch (const Malformed&) {
            noteDamage("is damaged, or the length of the one before it is wrong, so nothing after it can be found");
        }
        return std::nullopt;
    }

    void take(std::string_view whole, std::size_t headerSize, std::size_t depth)
    {
        if (whole.size() == headerSize)
            return;
        const auto place = [&] {
            return depth == 0 ? m_content.addPlain(m_offset, whole.size()) : m_content.addUnpacked(m_offset, whole);
        };

        std::optional<Packet> packet;
        try {
            packet.emplace(whole.substr(headerSize));
        } catch (const Malformed& fault) {
            const Address address = place().address;
            m_faults.noteMalformed(address, fault);
            m_visitor.takeDamage(address);
            return;
        }

        const bool isCompressed = packet->kind == Payload::ZlibPackets || packet->kind == Payload::ZstdPackets;
        if (!isCompressed || packet->isOfOtherMachine) {
            m_visitor.take(*packet, place());
            return;
        }

        if (depth == limits::packedPacketDepth)
            refuse(fmt::format("is compressed more than the limit of {} times over", limits::packedPacketDepth));
        const auto bytes =
            unpack(packet->kind == Payload::ZlibPackets ? Compression::Zlib : Compression::Zstd, packet->payload);
        if (!bytes) {
            m_visitor.takeDamage(place().address);
            return;
        }

        const auto read = [&](std::uint64_t offset, std::size_t count) {
            return std::string_view(*bytes).substr(offset, count);
        };
        walk(bytes->size(), read, depth + 1);
    }

    /// Unset if it is damaged, as a checksum comes only at the end, and what came out until then may be wrong.
    std::optional<std::string> unpack(Compression compression, std::string_view packed)
    {
        constexpr std::size_t step = 256 << 10;
        WrapperFaults faults;
        const auto stream = decompress(compression, std::make_unique<BytesStream>(packed), faults);
        m_scratch.resize(step);
        std::string bytes;
        while (const std::size_t count = stream->read(m_scratch.data(), m_scratch.size())) {
            m_progress.throwIfCancelled();
            m_unpackedBytes += count;
            checkLimits(bytes.size() + count);
            bytes.append(m_scratch, 0, count);
        }

        if (faults.empty())
            return bytes;
        noteDamage("cannot be unpacked, and the packets in it were skipped");
        return std::nullopt;
    }

    void checkLimits(std::size_t ofPacket) const
    {
        if (ofPacket > limits::packetBytes)
            refuse(fmt::format("unpacks to more than the limit of {} MiB", limits::packetBytes >> 20));
        const bool isPastRatio = m_unpackedBytes / limits::unpackRatio > m_content.file()->size();
        if (m_unpackedBytes > limits::unpackedBytesAtAnyRatio && isPastRatio)
            refuse(
                fmt::format("makes the file unpack to more than the limit of {} times its size", limits::unpackRatio));
    }

    [[noreturn]] void refuse(std::string_view what) const
    {
        throw FileError(fmt::format("the packet at offset {} {}", m_offset, what));
    }

    void noteDamage(std::string_view what)
    {
        ProblemLog& log = m_faults.log();
        if (!log.find(problem::damagedFile))
            log.addLoss({problem::damagedFile, Loss::Anywhere()});
        log.note(problem::damagedFile, 0, fmt::format("the packet at offset {} {}", m_offset, what));
    }

    Content& m_content;
    Faults m_faults;
    Progress& m_progress;
    const PacketVisitor& m_visitor;

    /// How far the walk is in the file itself.
    std::uint64_t m_offset = 0;
    std::uint64_t m_unpackedBytes = 0;
    std::string m_scratch;
};

/// Whether the bytes are a packet, or the start of one.
bool isPacket(std::string_view bytes, bool isWhole)
{
    try {
        [[maybe_unused]] const Packet packet(bytes);
        return true;
    } catch (const protozero::end_of_buffer_exception&) {
        return !isWhole;
    } catch (const Malformed&) {
        return false;
    }
}

} // namespace

bool beginsWithPackets(std::string_view head, bool mayGoOn)
{
    // The tag of a packet is also a line feed, so a text with an empty first line could pass for one.
    constexpr std::size_t sniffedBytes = 4096;
    const auto isInNoText = [](char c) { return (c >= 0 && c < '\t') || (c > '\r' && c < '\x1b'); };
    if (!head.starts_with(packetTag) || std::ranges::none_of(head.substr(0, sniffedBytes), isInNoText))
        return false;

    // The first packet that has any bytes decides.
    try {
        while (head.starts_with(packetTag)) {
            const Header header = readHeader(head);
            head.remove_prefix(header.size);
            if (header.length > head.size())
                return mayGoOn && isPacket(head, false);
            if (header.length > 0)
                return isPacket(head.substr(0, header.length), true);
        }
    } catch (const Malformed&) {
        return false;
    }

    return false;
}

void forEachPacket(Content& content, ProblemLog& problems, Progress& progress, const PacketVisitor& visitor)
{
    PacketWalker(content, problems, progress, visitor).walkFile();
}

} // namespace tickscope::perfetto
