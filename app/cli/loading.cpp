#include "cli/loading.h"

#include "base/text.h"
#include "io/output.h"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <future>
#include <string>

namespace tickscope {

TracePointer loadShowingProgress(const LoadRequest& request)
{
    using namespace std::chrono_literals;
    Progress progress;
    if (isatty(STDERR_FILENO) == 0)
        return loadTrace(request, progress);
    auto loading = std::async(std::launch::async, [&] { return loadTrace(request, progress); });
    bool isShown = false;
    for (; loading.wait_for(isShown ? 100ms : 500ms) != std::future_status::ready; isShown = true) {
        const auto fraction = progress.fraction();
        fmt::print(stderr, "\rLoading: {}\x1b[K",
                   fraction ? fmt::format("{:.0f}%", *fraction * 100)
                            : fmt::format("{} MB", progress.done() / 1'000'000));
    }
    if (isShown)
        fmt::print(stderr, "\r\x1b[K");
    return loading.get();
}

std::vector<PlacedTrace> loadTraces(TraceArguments& arguments, const Analysis* only)
{
    const bool needsEvents = !only || only->needsEvents;
    arguments.attachCompanions();
    const std::vector<Nanos> offsets = arguments.parsedOffsets();
    std::vector<PlacedTrace> traces;
    for (const std::string& file : arguments.files) {
        const LoadRequest request{.path = file,
                                  .format = arguments.format,
                                  .assumedFormat = std::string(only ? only->assumedFormat : ""),
                                  .read = {arguments.options, needsEvents}};
        traces.push_back({loadShowingProgress(request), offsets[traces.size()]});
    }
    return traces;
}

std::string outputFormatFor(const std::string& chosen, const std::string& output)
{
    if (!chosen.empty())
        return chosen;
    const std::string extension = lowerCase(std::filesystem::path(output).extension().string());
    if (extension == ".csv" || extension == ".json" || extension == ".html")
        return extension.substr(1);
    return extension == ".htm" ? "html" : "text";
}

void printProblems(std::span<const PlacedTrace> traces)
{
    for (const PlacedTrace& placed : traces) {
        if (const std::string caveat = clockCaveat(*placed.trace); !caveat.empty() && !placed.trace->events.empty())
            printMessage(fmt::format("{}: {}", placed.name(), caveat));
        for (const Problem& problem : placed.trace->problems.all()) {
            const std::string line = problem.firstLine != 0 ? fmt::format(":{}", problem.firstLine) : "";
            const std::string count = problem.count > 1 ? fmt::format(", {} in all", problem.count) : "";
            printMessage(
                fmt::format("warning: {}{}: {} ({}{})", placed.name(), line, problem.message, problem.kind, count));
        }
    }
}

void printOutput(std::string_view text)
{
    writeFile("-", text);
}

const Analysis& analysisNamed(const std::string& name)
{
    if (const Analysis* analysis = findAnalysis(name))
        return *analysis;
    std::vector<std::string_view> names;
    for (const Analysis* analysis : analyses())
        names.push_back(analysis->name);
    throw UsageError(fmt::format("there is no table '{}'; there are {}", name, fmt::join(names, ", ")));
}

void protectInputs(std::span<const PlacedTrace> traces, const Options& options, const std::string& output)
{
    for (const PlacedTrace& placed : traces) {
        for (const std::string& file : inputFiles(*placed.trace, options))
            refuseToOverwrite(file, output);
    }
}

} // namespace tickscope
