#include "base/errors.h"
#include "base/text.h"
#include "formats/format.h"
#include "formats/losses.h"
#include "formats/systemview/schedule.h"
#include "formats/systemview/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace tickscope {

using namespace systemview;

namespace {

bool recognises(std::string_view head)
{
    // A firmware's image can hold anything.
    return !head.starts_with("\177ELF") && findSync(head, 0) != npos;
}

/// ESP-IDF writes a file for each core.
bool isOneCore(std::string_view head)
{
    const Header header = Header::of(head);
    return header.isEspressifs && header.coreOffsets.empty();
}

void addOtherCore(const std::string& path, Recording& recording, Input& first, TraceBuilder& trace)
{
    try {
        Input input(path, {}, first.progress());
        recording.addFile(input);
        noteWrapperFaults(input.faults(), false, trace.problems());
    } catch (const FileError& error) {
        throw FileError(fmt::format("{}: {}", path, error.what()));
    }
}

void readCores(Input& input, const ReadRequest& request, Recording& recording, TraceBuilder& trace)
{
    // An archive has no order of its own, so its cores go by their names.
    std::vector<Input::Attachment> packed = input.attachments();
    std::erase_if(packed, [](const Input::Attachment& file) { return file.kind != Input::MemberKind::Part; });
    std::ranges::sort(packed, naturalLess, &Input::Attachment::name);
    for (const Input::Attachment& file : packed)
        addOtherCore(file.path(), recording, input, trace);
    if (packed.empty())
        recording.addFile(input);

    for (const std::string& path : request.parts) {
        if (std::error_code error; std::filesystem::equivalent(path, input.path(), error))
            throw FileError("is given twice, and would stand for two cores");
        addOtherCore(path, recording, input, trace);
    }
}

/// SystemView itself looks for the description by the name of the system.
std::optional<std::string> findDescriptionBeside(const std::string& path, const Recording& recording)
{
    const auto system = recording.description.find("O");
    if (path == "-" || system == recording.description.end() || contains(system->second, "/"))
        return std::nullopt;
    const auto file = std::filesystem::path(path).replace_filename(fmt::format("SYSVIEW_{}.txt", system->second));
    std::error_code error;
    return std::filesystem::is_regular_file(file, error) ? std::optional(file.string()) : std::nullopt;
}

void readDescriptions(Input& input, const ReadRequest& request, Recording& recording, TraceBuilder& trace)
{
    if (const auto beside = findDescriptionBeside(input.path(), recording)) {
        // Nobody asked for this file, so its fault must not keep the recording shut.
        try {
            readApiNames(*beside, recording.api, input.progress());
        } catch (const FileError& error) {
            trace.problems().note(ProblemKind{"bad-description"}, 0, error.what());
        }
        trace.draft().otherFiles.push_back(*beside);
    }
    for (const std::string_view path : request.options.list(apiNamesOption))
        readApiNames(std::string(path), recording.api, input.progress());
}

void addFacts(const Recording& recording, TraceBuilder& trace)
{
    constexpr std::array<std::pair<std::string_view, std::string_view>, 3> items{
        {{"N", "application"}, {"D", "device"}, {"C", "core"}}};
    for (const auto& [key, name] : items) {
        if (const auto item = recording.description.find(key); item != recording.description.end())
            trace.addFact(std::string(name), item->second);
    }
    if (!recording.setups.empty() && recording.setups.begin()->second.hertz > 0)
        trace.addFact("clock", formatValue(double(recording.setups.begin()->second.hertz), ValueUnit::Hertz));
    if (recording.api.empty())
        trace.addFact("API names", "none: open the system's description file, SYSVIEW_*.txt, with the recording");
}

/// A task may have run on the core that is missing, which would count as waiting here.
void noteMissingCore(const Recording& recording, ProblemLog& problems)
{
    constexpr ProblemKind missingCore{"missing-core"};
    constexpr std::array<std::string_view, 3> withTwoCores{"esp32", "esp32s3", "esp32p4"};
    const auto device = recording.description.find("D");
    if (!recording.isEspressifs || recording.cores.size() > 1 || device == recording.description.end())
        return;
    if (std::ranges::count(withTwoCores, lowerCase(device->second)) > 0)
        problems.noteLoss({missingCore, Loss::Anywhere(), 0, Loss::Of::Waits},
                          "the chip has two cores, and this is the file of one: open both files together");
}

void read(Input& input, const ReadRequest& request, TraceBuilder& trace)
{
    auto recording = std::make_unique<Recording>();
    recording->fallbackHertz = request.options.hertz(clockHzOption);
    recording->bytes.reserve(input.file()->size());
    readCores(input, request, *recording, trace);
    recording->survey(trace.names(), input.progress());
    readDescriptions(input, request, *recording, trace);

    const auto statesNoRate = [](const auto& setup) { return setup.second.hertz == 0; };
    if (!recording->fallbackHertz && std::ranges::any_of(recording->setups, statesNoRate))
        trace.draft().unit = TimeUnit::Ticks;
    buildSchedule(*recording, threadsFor(input, request), request.chunkBytes, trace, input.progress());
    noteMissingCore(*recording, trace.problems());
    addFacts(*recording, trace);
    if (input.keepsContent())
        trace.draft().source = makeSource(std::move(recording), trace.names());
}

} // namespace

extern const Format systemViewFormat{.name = "systemview",
                                     .title = "SystemView recording",
                                     .expects = "packets after a sync of ten zero bytes",
                                     .recognises = recognises,
                                     .read = read,
                                     .options = {&apiNamesOption, &clockHzOption},
                                     .recognisesCompanion = isDescriptionFile,
                                     .companionOption = &apiNamesOption,
                                     .recognisesPart = isOneCore,
                                     .fileNames = {"*.SVDat", "*.svdat"}};

} // namespace tickscope
