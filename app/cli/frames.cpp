#include "base/errors.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/loading.h"
#include "cli/printing.h"
#include "firmware/frames/report.h"
#include "io/output.h"

#include <fmt/format.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tickscope {

namespace {

struct FrameArguments {
    std::vector<std::string> recordings;
    std::string from;
    std::string to;
    std::uint64_t top = defaultTopScopes;
    std::string csvFolder;
    bool skipsSummary = false;
};

std::optional<double> secondsOf(const std::string& text)
{
    const auto seconds = parseReal(text);
    if (!seconds && !text.empty())
        throw UsageError(fmt::format("'{}' is not a number of seconds", text));
    return seconds;
}

/// The report lists every problem. These also go to standard error, since they leave figures out of it.
void warnOfMissingParts(const frames::Recording& recording)
{
    for (const frames::RecordingProblem& problem : recording.problems) {
        if (problem.kind == frames::missingPart || problem.kind == frames::noLastPart)
            fmt::print(stderr, "warning: {}\n", printable(problem.message));
    }
}

void makeFolder(const std::string& path)
{
    std::error_code error;
    std::filesystem::create_directories(path, error);
    if (error)
        throw FileError(fmt::format("{}: cannot be made: {}", path, error.message()));
}

void writeFiles(const FrameReport& report, const FrameArguments& arguments, std::span<const PlacedTrace> inputs)
{
    struct File {
        std::string path;
        std::string bytes;
        /// How every file of its kind begins.
        std::string_view start;
    };

    const frames::Recording& recording = report.recording;
    std::vector<File> files;
    if (!arguments.skipsSummary && recording.name != "-")
        files.push_back(
            {recording.folder + recording.name + ".summary.txt", report.summaryFile(), "# halo profile summary"});
    if (!arguments.csvFolder.empty()) {
        const std::string stem = arguments.csvFolder + '/' + recording.name;
        files.push_back({stem + ".cpu.csv", report.scopesCsv(), "scope,count,total_ms,"});
        files.push_back({stem + ".worst_frames.csv", report.worstFramesCsv(), "frame,at_s,frame_ms,"});
    }

    for (const File& file : files) {
        protectInputs(inputs, {}, file.path);
        refuseToReplaceForeign(file.path, file.start);
    }

    if (!arguments.csvFolder.empty())
        makeFolder(arguments.csvFolder);
    for (const File& file : files)
        writeFile(file.path, file.bytes);
}

int run(const FrameArguments& arguments)
{
    const auto from = secondsOf(arguments.from);
    const auto to = secondsOf(arguments.to);

    std::vector<PlacedTrace> traces;
    traces.reserve(arguments.recordings.size());
    for (const std::string& path : arguments.recordings)
        traces.push_back({loadShowingProgress({.path = path, .format = "frames", .read = {.needsEvents = false}})});

    for (const PlacedTrace& placed : traces) {
        const FrameReport report{*placed.trace->records<frames::Recording>(), from, to};
        warnOfMissingParts(report.recording);
        printOutput(report.text(arguments.top) + '\n');
        writeFiles(report, arguments, traces);
    }

    return Done;
}

} // namespace

void addFramesCommand(Arguments& program)
{
    const auto arguments = std::make_shared<FrameArguments>();
    Arguments command = program.addCommand("frames", "Report the scopes and the worst frames of frame recordings",
                                           [arguments] { return run(*arguments); });
    command.add("RECORDING", arguments->recordings, "", "Any part of it, its joined file, or its bare name");
    command.require("RECORDING");
    command.add("--from", arguments->from, "SECONDS", "Start of the window that the header reports");
    command.add("--to", arguments->to, "SECONDS", "Its end");
    command.addNumber("--top", arguments->top, {0, 1'000'000'000}, "How many scopes to list");
    command.add("--csv", arguments->csvFolder, "DIR", "Also write both tables as CSV into this folder");
    command.addFlag("--no-summary", arguments->skipsSummary, "Do not write NAME.summary.txt beside the parts");
    command.setExamples({"tickscope-cli frames profile_host.part1.json --top 10 --no-summary"});
}

} // namespace tickscope
