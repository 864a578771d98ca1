#include "firmware/frames/framerows.h"
#include "firmware/frames/summary.h"
#include "formats/format.h"
#include "formats/json/collector.h"
#include "formats/losses.h"
#include "io/terminaltext.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

namespace frames {
namespace {

struct PartFile {
    /// These differ for a copy out of an archive.
    std::string name;
    std::string path;
};
/// By number.
using Parts = std::map<std::int64_t, PartFile>;

/// "dir/NAME.part3.json", "dir/NAME.json" and "dir/NAME" all name one recording.
struct RecordingName {
    explicit RecordingName(const std::string& path)
        : folder(path.substr(0, path.rfind('/') + 1))
        , name(path.substr(folder.size()))
    {
        if (!name.ends_with(".json"))
            return;
        name.resize(name.size() - 5);
        if (const std::size_t part = name.rfind(".part");
            part != npos && numberIn(std::string_view(name).substr(part + 5))) {
            number = numberIn(std::string_view(name).substr(part + 5));
            name.resize(part);
        }
    }

    static std::optional<std::int64_t> numberIn(std::string_view digits)
    {
        return digits.starts_with('-') ? std::nullopt : parseInteger<std::int64_t>(digits);
    }

    Parts findParts() const
    {
        Parts parts;
        const std::string prefix = name + ".part";
        std::error_code error;
        for (std::filesystem::directory_iterator entry(folder.empty() ? "." : folder, error), end; entry != end;
             entry.increment(error)) {
            const std::string file = entry->path().filename();
            if (!file.starts_with(prefix) || !file.ends_with(".json") || file.size() <= prefix.size() + 5)
                continue;
            if (const auto found =
                    numberIn(std::string_view(file).substr(prefix.size(), file.size() - prefix.size() - 5)))
                parts[*found] = {folder + file, folder + file};
        }

        return parts;
    }

    std::string folder;
    std::string name;
    /// Set for a part.
    std::optional<std::int64_t> number;
};

class PartReader {
public:
    PartReader(TraceBuilder& trace, bool needsEvents)
        : collector(trace)
        , m_trace(trace)
        , m_needsEvents(needsEvents)
    {
    }

    void read(Input& input, const std::string& name)
    {
        json::JsonStream stream(input, m_trace.problems());
        std::string halo;
        std::string summary;
        for (bool isWhole = stream.skip('{'); !stream.skip('}');) {
            const bool hasSummaries = !halo.empty() && !summary.empty();
            const auto key = isWhole ? stream.takeKey() : std::nullopt;
            if (key == "traceEvents" && hasSummaries && !m_needsEvents)
                break;
            if (key == "traceEvents" && stream.peek() == '[') {
                isWhole = collector.readList(stream, m_files);
                continue;
            }

            const auto value = key ? stream.takeValue() : std::nullopt;
            if (!value && !hasSummaries)
                throw FileError(
                    fmt::format("line {}: the JSON text is cut or damaged before its summaries end", stream.line()));
            if (!value) {
                m_trace.problems().noteLoss({problem::damagedFile, Loss::Anywhere(), stream.line()},
                                            fmt::format("{} is cut or damaged; its whole events were kept",
                                                        std::filesystem::path(name).filename().string()));
                break;
            }

            if (key == "halo" || key == "halo_parts")
                halo = *value;
            else if (key == "cpu_summary" || key == "cpu_summary_parts")
                summary = *value;
        }

        if (halo.empty() || summary.empty())
            throw FileError(fmt::format("lacks the key '{}'", halo.empty() ? "halo" : "cpu_summary"));
        std::ranges::move(parseParts(halo, summary), std::back_inserter(parts));
        if (input.keepsContent())
            source->addFile(input.content());
        ++m_files;
    }

    json::Collector collector;
    std::vector<Part> parts;
    std::unique_ptr<json::JsonSource> source = std::make_unique<json::JsonSource>();

private:
    TraceBuilder& m_trace;
    bool m_needsEvents;
    std::size_t m_files = 0;
};

bool isJoined(Input& input, const RecordingName& named)
{
    if (contains(input.head(), "\"halo_parts\""))
        return true;
    if (named.number)
        return false;
    // The key can come after all the events.
    ProblemLog ignored;
    json::JsonStream stream(input, ignored);
    std::optional<std::string> key;
    for (bool isWhole = stream.skip('{'); isWhole && (key = stream.takeKey()) && key != "halo_parts";)
        isWhole = stream.takeValue().has_value();
    input.restart();
    return key == "halo_parts";
}

/// The parts that an archive holds, if any. The recording takes their name.
Parts findAttachedParts(const Input& input, RecordingName& named)
{
    Parts parts;
    for (const Input::Attachment& attachment : input.attachments()) {
        if (attachment.kind != Input::MemberKind::Part)
            continue;
        const RecordingName own(attachment.name);
        const bool isOfSame = parts.empty() || own.name == named.name;
        if (!isOfSame
            || !parts.try_emplace(own.number.value_or(0), PartFile{attachment.name, attachment.path()}).second)
            throw FileError(fmt::format("holds several recordings; unpack it and open one, such as {}",
                                        printable(attachment.name)));
        named.name = own.name;
    }
    return parts;
}

void noteProblems(const Recording& recording, ProblemLog& problems)
{
    for (const RecordingProblem& found : recording.problems) {
        problems.note(found.kind, 0, found.message);
        if (found.losesEvents)
            problems.addLoss({found.kind, Loss::Anywhere()});
    }
}

void read(Input& input, const ReadRequest& request, TraceBuilder& trace)
{
    RecordingName named(input.path());
    Parts files = findAttachedParts(input, named);
    if (files.empty() && input.path().ends_with(".json")) {
        files = named.findParts();
        if (!files.empty() && isJoined(input, named))
            files.clear();
        for (const auto& [number, file] : files)
            trace.draft().otherFiles.push_back(file.path);
    }

    PartReader reader(trace, request.needsEvents);
    std::set<std::int64_t> numbers;
    for (const auto& [number, file] : files) {
        numbers.insert(number);
        try {
            Input part(file.path, {input.keepsContent()}, input.progress());
            reader.read(part, file.name);
            noteWrapperFaults(part.faults(), false, trace.problems());
        } catch (const FileError& error) {
            throw FileError(file.path == input.path() ? error.what()
                                                      : fmt::format("its part {}: {}", file.name, error.what()));
        }
    }
    if (files.empty()) {
        reader.read(input, input.path());
        std::ranges::transform(reader.parts, std::inserter(numbers, numbers.end()), &Part::number);
    }

    Recording& recording = trace.addRecords<Recording>() = Recording(named.name, std::move(reader.parts), numbers);
    recording.folder = named.folder;
    noteProblems(recording, trace.problems());
    trace.addFact("parts", std::to_string(recording.parts.size()));
    trace.addFact("frames", std::to_string(recording.frames));
    FrameRows rows(trace);
    reader.collector.addRows();
    rows.fill(recording);

    if (input.keepsContent())
        trace.draft().source = std::move(reader.source);
}

bool recognises(std::string_view head)
{
    if (!contains(head, "halo"))
        return false;
    const std::string plain = withoutEscapes(head);
    const auto keys = json::keysOf(std::string_view(plain).substr(json::findStart(plain).value_or(plain.size())));
    return keys.contains("halo_parts") || (keys.contains("halo") && keys.contains("cpu_summary"));
}

std::optional<std::string> findByName(const std::string& path)
{
    const RecordingName named(path);
    if (const auto parts = named.findParts();
        !parts.empty() && (path == named.folder + named.name || path == named.folder + named.name + ".json"))
        return parts.begin()->second.path;
    std::error_code error;
    return std::filesystem::is_regular_file(path + ".json", error) ? std::optional(path + ".json") : std::nullopt;
}

} // namespace

} // namespace frames

extern const Format frameRecordingFormat{
    .name = "frames",
    .title = "frame recording",
    .expects = R"(a JSON object with "halo" and "cpu_summary")",
    .recognises = frames::recognises,
    .read = frames::read,
    .findByName = frames::findByName,
    .namesPart = [](const std::string& path) { return frames::RecordingName(path).number.has_value(); },
    .isInOrderOfTime = false,
    .ownJsonKeys = {"cpu_summary", "halo_parts"}};

} // namespace tickscope
