#include "formats/ctf/recording.h"

#include "base/errors.h"
#include "base/text.h"
#include "formats/ctf/packetfinder.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace tickscope::ctf {

namespace {

constexpr ProblemKind repeatedPacket{"repeated-packet"};
constexpr std::uint8_t wholeClockBits = 64;

Tracer tracerOf(const Metadata& metadata)
{
    const std::string_view name = metadata.environmentOf("tracer_name");
    const std::string_view domain = metadata.environmentOf("domain");
    if (name == "perf")
        return Tracer::Perf;
    if (name == "lttng-modules" || domain == "kernel")
        return Tracer::LttngKernel;
    return name == "lttng-ust" || domain == "ust" ? Tracer::LttngUser : Tracer::Firmware;
}

void addDomain(const FolderFile& metadata, Recording& recording)
{
    try {
        Layout layout = layOut(parseMetadata(readMetadataText(metadata.content)));
        const Tracer tracer = tracerOf(layout.metadata);
        const std::uint32_t firstType = recording.domains.empty() ? 0 : recording.typeCount();
        recording.domains.push_back({std::string(metadata.folderName()), std::move(layout), tracer, firstType});
    } catch (const FileError& error) {
        throw FileError(fmt::format("{}: {}", printable(metadata.name), error.what()));
    }
}

/// The chunks of a rotation, and the snapshots of a session, are folders with one uuid.
std::string identityOf(const Domain& domain)
{
    return domain.layout.metadata.uuid.empty() ? "folder " + domain.folder : domain.layout.metadata.uuid;
}

/// Two systems' events cannot share CPUs and threads. Any number of applications run on one kernel.
void refuseSeveralSystems(const Recording& recording)
{
    std::map<std::string, std::string> folderOfSystem;
    const bool hasFirmware = std::ranges::count(recording.domains, Tracer::Firmware, &Domain::tracer) > 0;
    for (const Domain& domain : recording.domains) {
        if (domain.tracer != Tracer::LttngUser || hasFirmware)
            folderOfSystem.try_emplace(identityOf(domain), domain.folder.empty() ? "." : printable(domain.folder));
    }
    if (folderOfSystem.size() <= 1)
        return;

    std::vector<std::string> folders;
    for (const auto& [identity, folder] : folderOfSystem)
        folders.push_back(folder);
    std::ranges::sort(folders, naturalLess);
    constexpr std::size_t mostNamed = 8;
    const std::string_view more = folders.size() > mostNamed ? ", …" : "";
    throw FileError(fmt::format(
        "holds {} separate recordings. Open one, or give each by itself to have them on one timeline: {}{}",
        folders.size(), fmt::join(std::span(folders).first(std::min(folders.size(), mostNamed)), ", "), more));
}

/// A stamp of fewer bits wraps, and so tells only which file begins first.
void sortByTime(std::vector<Packet>& packets)
{
    const Step* begin = packets.front().layout->known.timestampBegin;
    if (begin && begin->size == wholeClockBits) {
        std::ranges::stable_sort(
            packets, {}, [](const Packet& packet) { return std::pair(packet.beginTicks, packet.sequenceNumber); });
        return;
    }
    std::map<const StreamFile*, std::optional<std::uint64_t>> starts;
    for (const Packet& packet : packets)
        starts.try_emplace(packet.file, packet.sequenceNumber ? packet.sequenceNumber : packet.beginTicks);
    if (starts.size() > 1)
        std::ranges::stable_sort(packets, {}, [&](const Packet& packet) { return starts.at(packet.file); });
}

/// Two snapshots of one ring have the packets in common that it had not overwritten in between.
void dropRepeats(std::vector<Packet>& packets, ProblemLog& problems)
{
    std::vector<Packet> kept;
    for (const Packet& packet : packets) {
        const auto identity = [](const Packet& of) { return std::pair(of.beginTicks, of.sequenceNumber); };
        const bool isRepeat = !kept.empty() && packet.beginTicks && kept.back().file != packet.file
                           && identity(kept.back()) == identity(packet);
        if (!isRepeat) {
            kept.push_back(packet);
            continue;
        }
        problems.note(repeatedPacket, 0,
                      fmt::format("{}: a packet is also in {}, and was read once", printable(packet.file->file.name),
                                  printable(kept.back().file->file.name)));
        if (packet.contentEnd > kept.back().contentEnd)
            kept.back() = packet;
    }
    packets = std::move(kept);
}

void findStreams(Recording& recording, ProblemLog& problems, const Progress& progress)
{
    // With no stream_instance_id, each file is a stream of its own.
    using Key = std::tuple<std::string, std::uint64_t, std::optional<std::uint64_t>, std::string_view>;
    std::map<Key, Stream> streams;
    for (const StreamFile& file : recording.files) {
        const std::string identity = identityOf(*file.domain);
        for (const auto& [packet, instance] : findPackets(file, problems, progress))
            streams[{identity, packet.layout->id, instance, instance ? "" : std::string_view(file.file.name)}]
                .packets.push_back(packet);
    }

    for (auto& [key, stream] : streams) {
        sortByTime(stream.packets);
        dropRepeats(stream.packets, problems);
        recording.streams.push_back(std::move(stream));
    }
    std::ranges::stable_sort(recording.streams, {},
                             [](const Stream& stream) { return stream.packets.front().cpu.value_or(0); });
}

/// The index of events is smallest where those that are near in time have places that are near too.
void givePlaces(Recording& recording)
{
    std::vector<Packet*> packets;
    for (Stream& stream : recording.streams) {
        for (Packet& packet : stream.packets)
            packets.push_back(&packet);
    }
    std::ranges::stable_sort(packets, {}, [](const Packet* packet) { return packet->beginTicks; });

    Place next = 0;
    for (Packet* packet : packets) {
        packet->place = next;
        next += packet->contentEnd + 1;
        recording.packets.push_back(packet);
    }
}

} // namespace

void openRecording(std::vector<FolderFile> files, Recording& recording, ProblemLog& problems, const Progress& progress)
{
    std::ranges::stable_sort(files, naturalLess, &FolderFile::name);
    std::map<std::string, const Domain*, std::less<>> domainOfFolder;
    for (const FolderFile& file : files) {
        progress.throwIfCancelled();
        if (file.baseName() != metadataName)
            continue;
        addDomain(file, recording);
        domainOfFolder[std::string(file.folderName())] = &recording.domains.back();
    }
    if (recording.domains.empty())
        throw FileError(
            "is a part of a CTF trace, which needs its whole folder: the streams, and the file named metadata");
    refuseSeveralSystems(recording);

    for (FolderFile& file : files) {
        const auto domain = domainOfFolder.find(file.folderName());
        if (domain != domainOfFolder.end() && file.baseName() != metadataName && !file.baseName().starts_with('.'))
            recording.files.push_back({std::move(file), domain->second});
    }
    findStreams(recording, problems, progress);
    givePlaces(recording);
}

} // namespace tickscope::ctf
