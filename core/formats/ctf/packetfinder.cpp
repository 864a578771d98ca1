#include "formats/ctf/packetfinder.h"

#include "base/limits.h"
#include "base/text.h"
#include "formats/ctf/packetreader.h"
#include "io/archive.h"
#include "io/compression.h"

#include <fmt/format.h>

#include <algorithm>

namespace tickscope::ctf {

namespace {

constexpr std::size_t searchBytes = 64 << 10;

class PacketFinder {
public:
    PacketFinder(const StreamFile& file, ProblemLog& problems, const Progress& progress)
        : m_file(file)
        , m_layout(file.domain->layout)
        , m_size(file.file.content->size())
        , m_problems(problems)
        , m_progress(progress)
    {
    }

    std::vector<FoundPacket> find() &&
    {
        m_zerosFrom = findTailOfZeros();
        if (m_zerosFrom > 0 && isSomethingElse()) {
            noteSkipped(m_problems, m_file.file.name);
            return {};
        }

        for (std::uint64_t offset = 0; offset < m_zerosFrom;) {
            m_progress.throwIfCancelled();
            const auto next = takePacket(offset);
            offset = next ? *next : skipDamage(offset);
        }
        return std::move(m_found);
    }

private:
    void note(ProblemKind kind, std::string_view what)
    {
        m_problems.note(kind, 0, fmt::format("{}: {}", printable(m_file.file.name), what));
    }

    /// A dump of RAM has zeros where nothing was logged.
    std::uint64_t findTailOfZeros()
    {
        for (std::uint64_t end = m_size; end > 0;) {
            m_progress.throwIfCancelled();
            const std::uint64_t start = end - std::min<std::uint64_t>(end, searchBytes);
            const std::string_view bytes = m_reader.bytesOf(m_file, start, end - start).substr(0, end - start);
            if (const std::size_t last = bytes.find_last_not_of('\0'); last != npos)
                return start + last + 1;
            end = start;
        }
        return 0;
    }

    /// People keep notes, the firmware's image and an archive of it all beside the streams. With no magic number to
    /// tell those from a stream, their bytes would be read as events.
    bool isSomethingElse()
    {
        constexpr std::size_t lookedAt = 512;
        const std::string_view head = m_reader.bytesOf(m_file, 0, lookedAt).substr(0, lookedAt);
        if (head.starts_with(magicBytes()))
            return false;
        const auto isOfText = [](char c) { return isSpace(c) || c == '\x1b' || static_cast<unsigned char>(c) >= ' '; };
        if (std::ranges::all_of(head, isOfText))
            return true;
        if (head.starts_with("\177ELF") || head.starts_with("\x89PNG"))
            return true;
        return hasSuffix() && (detectCompression(head) || ArchiveStream::recognises(head));
    }

    /// Tracers give their streams no suffix.
    bool hasSuffix() const { return contains(m_file.file.baseName(), "."); }

    std::string_view magicBytes() const
    {
        const bool isBigEndian = m_layout.known.magic && m_layout.known.magic->isBigEndian;
        return isBigEndian ? bigEndianPacketMagic : littleEndianPacketMagic;
    }

    std::optional<std::uint64_t> valueOf(const Step* field) const
    {
        return field ? std::optional(m_reader.decoder()[*field].bits) : std::nullopt;
    }

    /// Returns where the next packet begins. Unset if there is none at the offset.
    std::optional<std::uint64_t> takePacket(std::uint64_t offset)
    {
        Packet packet{.file = &m_file, .offset = offset};
        if (!m_reader.readHead(packet))
            return std::nullopt;

        const StreamLayout::Known& known = packet.layout->known;
        const std::uint64_t bitsInFile = (m_size - offset) * 8;
        const auto statedContent = valueOf(known.contentSize);
        const auto statedSize = valueOf(known.packetSize);
        const std::uint64_t content = statedContent.value_or(statedSize.value_or(bitsInFile));
        const std::uint64_t size = statedSize.value_or(content);
        if (content < packet.eventsStart || size < content || size == 0)
            return std::nullopt;

        const auto cpu = valueOf(known.cpu);
        if (cpu >= limits::cpus)
            return std::nullopt;
        packet.cpu = cpu;
        packet.beginTicks = valueOf(known.timestampBegin);
        packet.sequenceNumber = valueOf(known.sequenceNumber);
        packet.discardedEvents = valueOf(known.discardedEvents);
        const auto instance = valueOf(m_layout.known.instanceId);

        const std::uint64_t sizeInBytes = size / 8 + (size % 8 != 0 ? 1 : 0);
        const std::uint64_t statedEnd = offset + std::min(sizeInBytes, m_size - offset);
        const bool isWhole = size <= bitsInFile && (statedEnd >= m_zerosFrom || hasMagicAt(statedEnd));
        const std::uint64_t end = isWhole ? statedEnd : findPacketWithin(offset + packet.eventsStart / 8, statedEnd);

        packet.contentEnd = std::min(content, (end - offset) * 8);
        packet.eventsEnd = statedContent ? packet.contentEnd : std::min(packet.contentEnd, (m_zerosFrom - offset) * 8);
        if (packet.contentEnd < content) {
            packet.precedesDamage = true;
            note(problem::damagedFile, end == m_size ? fmt::format("ends at offset {}, within a packet", end)
                                                     : fmt::format("a packet is cut at offset {}", end));
        }
        const bool isBare = !statedContent && !statedSize && packet.eventsStart == 0;
        const bool isDoubtful = isBare && !findFirstEvent(packet);
        m_found.push_back({packet, instance, isDoubtful});
        return end;
    }

    bool hasMagicAt(std::uint64_t offset)
    {
        return m_reader.bytesOf(m_file, offset, magicBytes().size()).starts_with(magicBytes());
    }

    /// A link that drops bytes leaves a packet shorter than it says, with the next one within it. Returns where that
    /// begins, or else `end`.
    std::uint64_t findPacketWithin(std::uint64_t from, std::uint64_t end)
    {
        for (std::uint64_t at = findMagic(from, end); at < end; at = findMagic(at + 1, end)) {
            if (Packet inner{.file = &m_file, .offset = at}; m_reader.readHead(inner))
                return at;
        }
        return end;
    }

    /// Returns the offset of the next magic number, or else `end`.
    std::uint64_t findMagic(std::uint64_t from, std::uint64_t end)
    {
        const std::string_view magic = magicBytes();
        const bool beginsWithMagic = m_layout.known.magic && m_layout.known.magic == m_layout.packetHeader.steps.data();
        if (!beginsWithMagic)
            return end;
        while (from < end && from + magic.size() <= m_size) {
            m_progress.throwIfCancelled();
            const std::string_view bytes = m_reader.bytesOf(m_file, from, magic.size());
            if (const std::size_t found = bytes.find(magic); found != npos)
                return std::min(from + found, end);
            from += bytes.size() - (magic.size() - 1);
        }
        return end;
    }

    std::uint64_t skipDamage(std::uint64_t offset)
    {
        const std::uint64_t next = findMagic(offset + 1, m_size);
        if (!m_found.empty()) {
            m_found.back().packet.precedesDamage = true;
            note(problem::damagedFile,
                 fmt::format("the {} bytes from offset {} on are no whole packet", next - offset, offset));
        } else if (next < m_size) {
            note(problem::skippedStart,
                 fmt::format("begins within a packet, so its first {} bytes were skipped", next));
        } else if (hasSuffix() && !hasMagicAt(0)) {
            noteSkipped(m_problems, m_file.file.name);
        } else {
            note(problem::damagedFile, "has no packet that its metadata describes");
            m_problems.addLoss({problem::damagedFile, Loss::Anywhere()});
        }
        return next;
    }

    /// What is read from a position on, up to some dozens of events.
    struct Trial {
        std::size_t events = 0;
        bool meetsUnknownId = false;
        /// Whether the first event's stamp is much further from the second's than the rest are from each other.
        bool beginsWithLeap = false;
    };

    Trial tryFrom(const Packet& packet, std::uint64_t position)
    {
        constexpr std::size_t mostEvents = 64;
        Trial trial;
        std::vector<Wide> clocks;
        for (; clocks.size() < mostEvents && position < packet.eventsEnd; position = m_reader.decoder().position()) {
            const PacketReader::Fault fault = m_reader.readEvent(position);
            trial.meetsUnknownId = fault != PacketReader::Fault::None && fault != PacketReader::Fault::Cut;
            if (fault != PacketReader::Fault::None)
                break;
            clocks.push_back(m_reader.decoder().clock());
        }
        trial.events = clocks.size();
        if (clocks.size() >= 2) {
            const Wide firstStep = clocks[1] - clocks[0];
            trial.beginsWithLeap = firstStep < 0 || firstStep > clocks.back() - clocks[1];
        }
        return trial;
    }

    /// A stream with no packets has nothing to mark an event's start, and a capture from a serial port can begin within
    /// one. It then meets an unknown id at once, and the first byte from which many events follow each other is taken.
    /// Returns false if there is none.
    bool findFirstEvent(Packet& packet)
    {
        constexpr std::size_t fewEvents = 4;
        constexpr std::size_t manyEvents = 16;
        constexpr std::uint64_t longestEvent = 256;
        m_reader.open(packet);
        if (const Trial trial = tryFrom(packet, 0); !trial.meetsUnknownId || trial.events >= fewEvents)
            return true;

        for (std::uint64_t byte = 1; byte < longestEvent; ++byte) {
            const Trial trial = tryFrom(packet, byte * 8);
            if (!trial.meetsUnknownId && trial.events >= manyEvents && !trial.beginsWithLeap) {
                packet.eventsStart = byte * 8;
                note(problem::skippedStart,
                     fmt::format("begins within an event, so its first {} bytes were skipped", byte));
                return true;
            }
        }
        return false;
    }

    const StreamFile& m_file;
    const Layout& m_layout;
    std::uint64_t m_size;
    ProblemLog& m_problems;
    const Progress& m_progress;
    PacketReader m_reader;
    std::uint64_t m_zerosFrom = 0;
    std::vector<FoundPacket> m_found;
};

} // namespace

void noteSkipped(ProblemLog& problems, std::string_view name, std::string_view why)
{
    problems.note(ProblemKind{"not-a-stream"}, 0, fmt::format("{}: {}, and was skipped", printable(name), why));
}

std::vector<FoundPacket> findPackets(const StreamFile& file, ProblemLog& problems, const Progress& progress)
{
    return PacketFinder(file, problems, progress).find();
}

} // namespace tickscope::ctf
