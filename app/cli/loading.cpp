#include "cli/loading.h"

#include "analysis/events/questions.h"
#include "analysis/profile/merge.h"
#include "base/errors.h"
#include "catalog/tables.h"
#include "catalog/tracefiles.h"
#include "io/output.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <string>

namespace tickscope {

namespace {

std::string progressText(const Progress& progress)
{
    constexpr std::uint64_t megabyte = 1'000'000;
    if (const auto fraction = progress.fraction())
        return fmt::format("{:.0f}%", *fraction * 100);
    return fmt::format("{} MB", progress.done() / megabyte);
}

/// The system takes a process's memory back at once, where a trace would be freed piece by piece.
void keepUntilExit(std::unique_ptr<const Trace> trace)
{
    static auto& kept = *new std::vector<std::unique_ptr<const Trace>>;
    kept.push_back(std::move(trace));
}

} // namespace

TracePointer loadShowingProgress(const LoadRequest& request)
{
    constexpr std::chrono::milliseconds quietStart(500);
    constexpr std::chrono::milliseconds refreshInterval(100);

    Progress progress;
    if (isatty(STDERR_FILENO) == 0)
        return loadTrace(request, progress);

    auto loading = std::async(std::launch::async, [&] { return loadTrace(request, progress); });
    if (loading.wait_for(quietStart) == std::future_status::ready)
        return loading.get();

    do {
        fmt::print(stderr, "\rLoading: {}\x1b[K", progressText(progress));
    } while (loading.wait_for(refreshInterval) != std::future_status::ready);
    fmt::print(stderr, "\r\x1b[K");
    return loading.get();
}

std::vector<PlacedTrace> loadTraces(TraceArguments& arguments, const Analysis* only)
{
    const bool needsEvents = !only || only->needsEvents;
    arguments.attachCompanions();
    const std::vector<Nanos> offsets = arguments.parsedOffsets();
    const std::string format = arguments.formatToRead();

    std::vector<PlacedTrace> traces;
    for (const TraceFiles& files : groupIntoTraces(arguments.files)) {
        const LoadRequest request{
            .path = arguments.files[files.first],
            .format = format,
            .assumedFormat = std::string(only ? only->assumedFormat : ""),
            .keepsSource = arguments.keepsSource || (only && only->readsFields),
            .read = {.options = arguments.options, .needsEvents = needsEvents, .parts = files.parts},
            .dispose = keepUntilExit};
        traces.push_back({loadShowingProgress(request), offsets[files.first]});
    }
    return traces;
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

void refuseUnusedQuestion(const Options& options, Analyses tables)
{
    for (const OptionSpec* option : {&eventOption, &whereOption, &fieldsOption, &fieldOption, &byOption, &beginOption,
                                     &endOption, &keyOption, &threadOption, &weightOption, &sampleEventOption}) {
        const auto takesIt = [&](const Analysis* table) { return std::ranges::count(table->options, option) > 0; };
        if (options.text(*option).empty() || std::ranges::any_of(tables, takesIt))
            continue;

        std::vector<std::string_view> names;
        for (const Analysis* table : analyses()) {
            if (takesIt(table))
                names.push_back(table->name);
        }
        throw UsageError(fmt::format("--{} is only for the table {}", option->name, fmt::join(names, " or ")));
    }
}

const Analysis* tableAskedFor(const std::string& name, const Options& options)
{
    const Analysis* table = nullptr;
    if (!name.empty())
        table = &analysisNamed(name);
    else if (!options.text(beginOption).empty() || !options.text(endOption).empty())
        table = &pairLatencyAnalysis;
    else if (!options.text(fieldOption).empty())
        table = &fieldAnalysis;
    else if (!options.text(eventOption).empty() || !options.text(whereOption).empty()
             || !options.text(fieldsOption).empty())
        table = &eventsAnalysis;

    refuseUnusedQuestion(options, {&table, table ? 1U : 0U});
    return table;
}

void protectInputs(std::span<const PlacedTrace> traces, const Options& options, const std::string& output)
{
    for (const PlacedTrace& placed : traces) {
        for (const std::string& file : inputFiles(*placed.trace, options))
            refuseToOverwrite(file, output);
    }
}

} // namespace tickscope
