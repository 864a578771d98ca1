#include "formats/loader.h"

#include "formats/unreadable.h"
#include "io/lines.h"

#include <fmt/format.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace tickscope {

namespace {

/// A terminal log can hold a long session before the trace begins.
const Format* detectFurtherIn(Input& input)
{
    constexpr std::size_t searchedBytes = 4 << 20;
    if (input.head().size() < Input::headBytes || input.head().find('\0') != std::string_view::npos)
        return nullptr;
    std::string text(searchedBytes, '\0');
    text.resize(input.readFully(text.data(), text.size()));
    input.restart();
    return detectFormat(text);
}

const Format& chooseFormat(const LoadRequest& request, Input& input)
{
    const Format* format = findFormat(request.format);
    if (!format && !request.format.empty()) {
        std::vector<std::string_view> names;
        for (const Format* known : formats())
            names.push_back(known->name);
        throw UsageError(
            fmt::format("there is no input format '{}'; there are {}", request.format, fmt::join(names, ", ")));
    }
    if (!format)
        format = detectFormat(input.head());
    if (!format)
        format = detectFurtherIn(input);
    if (!format)
        format = findFormat(request.assumedFormat);
    if (!format)
        throw FileError(explainUnreadable(input));
    return *format;
}

std::string findFile(const std::string& path)
{
    std::error_code error;
    if (path == "-" || (std::filesystem::exists(path, error) && !std::filesystem::is_directory(path, error)))
        return path;
    for (const Format* format : formats()) {
        if (const auto found = format->findByName ? format->findByName(path) : std::nullopt)
            return *found;
    }
    return path;
}

TracePointer read(LoadRequest request, Progress& progress)
{
    request.path = findFile(request.path);
    request.read.isFormatForced = !request.format.empty();
    Input input(request.path,
                {request.keepsSource, [](std::string_view head) { return detectFormat(head) != nullptr; }}, progress);
    const Format& format = chooseFormat(request, input);
    const std::shared_ptr<Trace> trace = format.read(input, request.read);
    if (input.file()->wasModified())
        throw FileError("changed while it was being read; open it again once the recording has ended");
    trace->path = request.path;
    if (trace->format.empty())
        trace->format = format.name;
    trace->isReloadable = request.path != "-" && input.file()->isSeekable();
    trace->problems.merge(input.problems(), 0);
    trace->fileChanged = [file = input.file()] { return file->wasModifiedOrReplaced(); };

    const bool foundNothing = trace->events.empty() && trace->rows.empty() && request.read.needsEvents;
    const auto& problems = trace->problems.all();
    if (foundNothing && !request.mayBeEmpty && (!problems.empty() || input.head().empty())) {
        std::string message =
            fmt::format("has no event that can be read as {}: expected {}", format.title, format.expects);
        if (!problems.empty() && problems.front().firstLine != 0)
            message += fmt::format(" (line {}: {})", problems.front().firstLine, problems.front().message);
        else if (!problems.empty())
            message += fmt::format(" ({})", problems.front().message);
        throw FileError(message);
    }
    return trace;
}

} // namespace

TracePointer loadTrace(const LoadRequest& request, Progress& progress)
{
    const std::string name = request.path == "-" ? "standard input" : request.path;
    try {
        return read(request, progress);
    } catch (const FileError& error) {
        throw FileError(fmt::format("{}: {}", name, error.what()));
    } catch (const std::bad_alloc&) {
        throw FileError(fmt::format("{}: there is not enough memory to load it", name));
    }
}

const OptionSpec* companionOptionFor(const std::string& path)
{
    try {
        // Looking into a pipe would take from it what the loader needs.
        if (path == "-" || !std::filesystem::is_regular_file(path))
            return nullptr;
        Progress progress;
        Input input(path, {}, progress);
        if (detectFormat(input.head()))
            return nullptr;
        // What a companion is known by can come late, as in the kernel log of a whole boot.
        std::string text(4 << 20, '\0');
        text.resize(input.readFully(text.data(), text.size()));
        for (const Format* format : formats()) {
            if (format->recognisesCompanion && format->recognisesCompanion(text))
                return format->companionOption;
        }
    } catch (const std::runtime_error&) {
        // Loading it as a trace will report the cause.
    }
    return nullptr;
}

std::vector<std::string> inputFiles(const Trace& trace, const Options& options)
{
    std::vector<std::string> files = trace.otherFiles;
    files.push_back(trace.path);
    for (const OptionSpec* option : loadOptions()) {
        if (option->type == OptionType::File && !options.text(*option).empty())
            files.emplace_back(options.text(*option));
    }
    return files;
}

std::vector<const OptionSpec*> loadOptions()
{
    std::vector<const OptionSpec*> options;
    for (const Format* format : formats()) {
        for (const OptionSpec* option : format->options) {
            if (std::ranges::find(options, option) == options.end())
                options.push_back(option);
        }
    }
    return options;
}

} // namespace tickscope
