#include "base/errors.h"
#include "formats/ctf/firmwareevents.h"
#include "formats/ctf/linuxevents.h"
#include "formats/ctf/packetreader.h"
#include "formats/ctf/source.h"
#include "symbols/symbols.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>
#include <iterator>
#include <set>

namespace tickscope {

using namespace ctf;

namespace {

/// A stream by itself is recognised too, so that the message can say what is missing.
bool recognises(std::string_view head)
{
    return isMetadata(head) || head.starts_with(littleEndianPacketMagic) || head.starts_with(bigEndianPacketMagic);
}

std::vector<FolderFile> filesOf(Input& input, const ReadRequest& request)
{
    if (request.folder.empty())
        return input.isInArchive() ? input.unpackArchive() : std::vector<FolderFile>();

    std::vector<FolderFile> files;
    for (const std::string& folder : findFoldersWith(request.folder, metadataName, input.progress()))
        std::ranges::move(listFiles(request.folder, folder), std::back_inserter(files));
    return files;
}

/// Names the files that no output may replace, and that a change to calls for a reload.
void watchFiles(const std::vector<FolderFile>& files, const Recording& recording, const std::string& folder,
                Trace& trace)
{
    std::vector<FolderFile> watched;
    std::ranges::copy_if(files, std::back_inserter(watched),
                         [](const FolderFile& file) { return file.baseName() == metadataName; });
    std::set<const StreamFile*> streams;
    for (const Packet* packet : recording.packets) {
        if (streams.insert(packet->file).second)
            watched.push_back(packet->file->file);
    }

    for (const FolderFile& file : watched)
        trace.otherFiles.push_back(std::filesystem::path(folder) / file.name);
    trace.fileChanged = [watched] {
        return std::ranges::any_of(watched, [](const FolderFile& file) { return file.content->wasModified(); });
    };
}

void addFacts(const Recording& recording, TraceBuilder& trace)
{
    constexpr std::array<std::pair<std::string_view, std::string_view>, 5> items{{{"tracer_name", "tracer"},
                                                                                  {"hostname", "host"},
                                                                                  {"host", "host"},
                                                                                  {"kernel_release", "kernel"},
                                                                                  {"release", "kernel"}}};
    for (const auto& [key, name] : items) {
        std::set<std::string_view> values;
        for (const Domain& domain : recording.domains)
            values.insert(domain.layout.metadata.environmentOf(key));
        values.erase("");
        if (!values.empty())
            trace.addFact(std::string(name), fmt::format("{}", fmt::join(values, ", ")));
    }
    trace.addFact("streams", std::to_string(recording.streams.size()));
}

void read(Input& input, const ReadRequest& request, TraceBuilder& trace)
{
    const std::vector<FolderFile> files = filesOf(input, request);
    const auto recording = std::make_shared<Recording>();
    try {
        openRecording(files, *recording, trace.problems(), input.progress());
        if (recording->files.empty())
            throw FileError("has a CTF trace's metadata, and no stream beside it");
        if (std::ranges::none_of(recording->domains, [](const Domain& domain) { return domain.layout.hasStamps; }))
            throw FileError(
                "its metadata gives no event a time: expected a field named timestamp, or one with a map to a clock");

        if (recording->domains.front().tracer == Tracer::Firmware)
            loadFirmwareEvents(*recording, request, input.progress(), trace);
        else
            loadLinuxEvents(*recording, request, input.progress(), trace);
    } catch (const FileError& error) {
        if (std::string_view(error.what()) == fileHasChanged)
            throw FileError("changed while it was being read; open it again once the recording has ended");
        throw;
    }

    addFacts(*recording, trace);
    if (!request.folder.empty())
        watchFiles(files, *recording, request.folder, trace.draft());
    if (input.keepsContent())
        trace.draft().source = makeSource(recording);
}

} // namespace

extern const Format ctfFormat{.name = "ctf",
                              .title = "CTF trace",
                              .expects = "streams of the events that its file metadata declares",
                              .recognises = recognises,
                              .read = read,
                              .options = {&symbolsOption},
                              .folderKey = metadataName,
                              .isInOrderOfTime = false,
                              .fileNames = {"metadata"}};

} // namespace tickscope
