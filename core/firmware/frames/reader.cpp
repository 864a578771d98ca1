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

constexpr std::string_view jsonSuffix = ".json";
constexpr std::string_view partInfix = ".part";

struct PartFile {
    /// What messages call it. For a part out of an archive, the path is that of a temporary copy.
    std::string name;
    std::string path;
};
/// A recording's files, by the number of their part.
using Parts = std::map<std::int64_t, PartFile>;

/// "dir/NAME.part3.json", "dir/NAME.json" and "dir/NAME" all name one recording.
struct RecordingName {
    explicit RecordingName(const std::string& path)
        : folder(path.substr(0, path.rfind('/') + 1))
        , name(path.substr(folder.size()))
    {
        if (!name.ends_with(jsonSuffix))
            return;
        name.resize(name.size() - jsonSuffix.size());

        const std::size_t infix = name.rfind(partInfix);
        if (infix == npos)
            return;
        number = numberIn(std::string_view(name).substr(infix + partInfix.size()));
        if (number)
            name.resize(infix);
    }

    static std::optional<std::int64_t> numberIn(std::string_view digits)
    {
        return digits.starts_with('-') ? std::nullopt : parseInteger<std::int64_t>(digits);
    }

    Parts findParts() const
    {
        Parts parts;
        std::error_code error;
        std::filesystem::directory_iterator entry(folder.empty() ? "." : folder, error);
        for (; entry != std::filesystem::directory_iterator(); entry.increment(error)) {
            const std::string path = folder + entry->path().filename().string();
            const RecordingName other(path);
            if (other.number && other.name == name)
                parts[*other.number] = {path, path};
        }

        return parts;
    }

    std::string folder;
    std::string name;
    /// The part's number, if the path names a part.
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
        const Summaries summaries = readMembers(input, name);
        if (!summaries.areComplete())
            throw FileError(fmt::format("lacks the key '{}'", summaries.halo.empty() ? "halo" : "cpu_summary"));

        std::ranges::move(parseParts(summaries.halo, summaries.cpu), std::back_inserter(parts));
        if (input.keepsContent())
            source->addFile(input.content());
        ++m_files;
    }

    json::Collector collector;
    std::vector<Part> parts;
    std::unique_ptr<json::JsonSource> source = std::make_unique<json::JsonSource>();

private:
    /// The JSON text of the two members that a file must have.
    struct Summaries {
        std::string halo;
        std::string cpu;

        bool areComplete() const { return !halo.empty() && !cpu.empty(); }
    };

    /// Reads the outermost object. Its events go to the collector, unless nothing needs them.
    Summaries readMembers(Input& input, const std::string& name)
    {
        json::JsonStream stream(input, m_trace.problems());
        Summaries summaries;
        bool isWhole = stream.skip('{');
        while (!stream.skip('}')) {
            const auto key = isWhole ? stream.takeKey() : std::nullopt;
            if (key == "traceEvents" && summaries.areComplete() && !m_needsEvents)
                break;
            if (key == "traceEvents" && stream.peek() == '[') {
                isWhole = collector.readList(stream, m_files);
                continue;
            }

            const auto value = key ? stream.takeValue() : std::nullopt;
            if (!value) {
                noteDamage(summaries, name, stream.line());
                break;
            }

            if (key == "halo" || key == "halo_parts")
                summaries.halo = *value;
            else if (key == "cpu_summary" || key == "cpu_summary_parts")
                summaries.cpu = *value;
        }

        return summaries;
    }

    /// Damage is fatal only before the summaries have been read.
    void noteDamage(const Summaries& summaries, const std::string& name, std::uint64_t line)
    {
        if (!summaries.areComplete())
            throw FileError(fmt::format("line {}: the JSON text is cut or damaged before its summaries end", line));

        const std::string file = std::filesystem::path(name).filename();
        m_trace.problems().noteLoss({problem::damagedFile, Loss::Anywhere(), line},
                                    fmt::format("{} is cut or damaged; its whole events were kept", file));
    }

    TraceBuilder& m_trace;
    bool m_needsEvents;
    std::size_t m_files = 0;
};

bool hasMember(Input& input, std::string_view wanted)
{
    ProblemLog ignored;
    json::JsonStream stream(input, ignored);
    if (!stream.skip('{'))
        return false;

    while (const auto key = stream.takeKey()) {
        if (*key == wanted)
            return true;
        if (!stream.takeValue())
            break;
    }

    return false;
}

/// Whether the file holds all of a recording's parts itself.
bool isJoined(Input& input, const RecordingName& named)
{
    if (contains(input.head(), "\"halo_parts\""))
        return true;
    if (named.number)
        return false;

    // The key can come after all the events.
    const bool hasParts = hasMember(input, "halo_parts");
    input.restart();
    return hasParts;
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
        const std::int64_t number = own.number.value_or(0);
        if (!isOfSame || parts.contains(number))
            throw FileError(fmt::format("holds several recordings; unpack it and open one, such as {}",
                                        printable(attachment.name)));

        parts[number] = {attachment.name, attachment.path()};
        named.name = own.name;
    }
    return parts;
}

/// The parts that lie beside the input, or none if the input is the whole recording.
Parts findSiblingParts(Input& input, const RecordingName& named)
{
    if (!input.path().ends_with(jsonSuffix))
        return {};
    Parts files = named.findParts();
    if (!files.empty() && isJoined(input, named))
        return {};
    return files;
}

void readPartFile(const PartFile& file, Input& opened, PartReader& reader, ProblemLog& problems)
{
    try {
        Input part(file.path, {opened.keepsContent()}, opened.progress());
        reader.read(part, file.name);
        noteWrapperFaults(part.faults(), false, problems);
    } catch (const FileError& error) {
        // The loader names the file that was opened.
        if (file.path == opened.path())
            throw;
        throw FileError(fmt::format("its part {}: {}", file.name, error.what()));
    }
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
    if (files.empty()) {
        files = findSiblingParts(input, named);
        for (const auto& [number, file] : files)
            trace.draft().otherFiles.push_back(file.path);
    }

    PartReader reader(trace, request.needsEvents);
    std::set<std::int64_t> numbers;
    for (const auto& [number, file] : files) {
        numbers.insert(number);
        readPartFile(file, input, reader, trace.problems());
    }

    if (files.empty()) {
        reader.read(input, input.path());
        std::ranges::transform(reader.parts, std::inserter(numbers, numbers.end()), &Part::number);
    }

    Recording& recording = trace.addRecords<Recording>();
    recording = Recording(named.name, std::move(reader.parts), numbers);
    recording.folder = named.folder;
    noteProblems(recording, trace.problems());
    trace.addFact("parts", std::to_string(recording.parts.size()));
    trace.addFact("frames", std::to_string(recording.frames));
    FrameRows rows(trace);
    reader.collector.addRows();
    rows.fill(recording);

    if (input.keepsContent()) {
        reader.source->nameThreads(reader.collector.threadNames());
        trace.draft().source = std::move(reader.source);
    }
}

bool recognises(std::string_view head)
{
    if (!contains(head, "halo"))
        return false;
    const std::string plain = withoutEscapes(head);
    const std::size_t start = json::findStart(plain).value_or(plain.size());
    const auto keys = json::keysOf(std::string_view(plain).substr(start));
    // Damage ends the list of keys, so the summary is looked for by its name alone.
    const bool isWholeRecording = keys.contains("halo") && contains(plain, "\"cpu_summary\"");
    return isWholeRecording || keys.contains("halo_parts");
}

std::optional<std::string> findByName(const std::string& path)
{
    const RecordingName named(path);
    const Parts parts = named.findParts();
    const bool namesWholeRecording = !named.number;
    if (!parts.empty() && namesWholeRecording)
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
