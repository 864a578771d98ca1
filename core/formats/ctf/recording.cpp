#include "formats/ctf/recording.h"

#include "base/errors.h"
#include "base/text.h"
#include "formats/ctf/packetfinder.h"
#include "io/input.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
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

/// The outermost comes first. Other programs have files of that name too, which are left out if one is of CTF.
std::vector<FolderFile> findMetadata(const std::vector<FolderFile>& files, ProblemLog& problems)
{
    std::vector<FolderFile> named;
    std::ranges::copy_if(files, std::back_inserter(named),
                         [](const FolderFile& file) { return file.baseName() == metadataName; });
    const auto others = std::ranges::stable_partition(named, [](const FolderFile& file) {
        std::string head(Input::headBytes, '\0');
        head.resize(file.content->readAt(0, head.data(), head.size()));
        return head.empty() || isMetadata(head);
    });
    if (others.size() < named.size()) {
        for (const FolderFile& file : others)
            noteSkipped(problems, file.name, "is not of CTF");
        named.erase(others.begin(), others.end());
    }
    std::ranges::stable_sort(named, {}, [](const FolderFile& file) { return std::ranges::count(file.name, '/'); });
    return named;
}

bool liesAroundAll(const FolderFile& outer, const std::vector<FolderFile>& files)
{
    const std::string_view folder = std::string_view(outer.name).substr(0, outer.name.size() - metadataName.size());
    return std::ranges::all_of(files, [&](const FolderFile& file) { return file.name.starts_with(folder); });
}

/// Any number of applications run on one kernel.
bool isOfOtherSystem(const Domain& domain, const Domain& other)
{
    const bool hasFirmware = domain.tracer == Tracer::Firmware || other.tracer == Tracer::Firmware;
    const bool hasApplication = domain.tracer == Tracer::LttngUser || other.tracer == Tracer::LttngUser;
    return identityOf(domain) != identityOf(other) && (hasFirmware || !hasApplication);
}

/// Two systems' events cannot share CPUs and threads.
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

/// Whether the files, in the order of their names, each begin less than half a turn of the stamp after the packet
/// before.
bool followEachOther(const std::vector<Packet>& packets)
{
    const StreamLayout::Known& known = packets.front().layout->known;
    if (!known.timestampBegin || known.sequenceNumber)
        return false;

    const std::uint64_t turn = std::uint64_t{1} << known.timestampBegin->size;
    const auto leaps = [turn](const Packet& last, const Packet& next) {
        const std::uint64_t step = (next.beginTicks.value_or(0) - last.beginTicks.value_or(0)) % turn;
        return last.file != next.file && step >= turn / 2;
    };
    return std::ranges::adjacent_find(packets, leaps) == packets.end();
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
    if (starts.size() > 1 && !followEachOther(packets))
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
    std::vector<FoundPacket> found;
    for (const StreamFile& file : recording.files)
        std::ranges::move(findPackets(file, problems, progress), std::back_inserter(found));

    // With no stream_instance_id, each file is a stream of its own.
    using Key = std::tuple<std::string, std::uint64_t, std::optional<std::uint64_t>, std::string_view>;
    std::map<Key, Stream> streams;
    const bool hasSoundStream = !std::ranges::all_of(found, &FoundPacket::isDoubtful);
    for (const auto& [packet, instance, isDoubtful] : found) {
        const std::string_view name = packet.file->file.name;
        if (isDoubtful && hasSoundStream) {
            noteSkipped(problems, name);
            continue;
        }
        const Key key{identityOf(*packet.file->domain), packet.layout->id, instance, instance ? "" : name};
        streams[key].packets.push_back(packet);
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
    const std::vector<FolderFile> allMetadata = findMetadata(files, problems);
    const bool isInOuterFolder = !allMetadata.empty() && liesAroundAll(allMetadata.front(), allMetadata);
    for (const FolderFile& file : allMetadata) {
        progress.throwIfCancelled();
        addDomain(file, recording);
        if (isInOuterFolder && isOfOtherSystem(recording.domains.back(), recording.domains.front())) {
            noteSkipped(problems, file.folderName(), "is another recording");
            recording.domains.pop_back();
            continue;
        }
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
