#include "catalog/loader.h"

#include "base/text.h"
#include "catalog/tracefiles.h"
#include "catalog/unreadable.h"
#include "formats/losses.h"
#include "formats/ownlog/description.h"
#include "formats/ownlog/reader.h"
#include "io/lines.h"
#include "symbols/symbols.h"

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
    if (input.head().size() < Input::headBytes || input.head().find('\0') != std::string_view::npos)
        return nullptr;

    return detectFormat(input.lookAhead());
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
    if (!format && ownlog::describesLog(request.read.options))
        format = &ownLogFormat;
    if (!format)
        format = findFormat(request.assumedFormat);
    if (!format)
        throw FileError(explainUnreadable(input));
    return *format;
}

std::string findFile(const std::string& path)
{
    std::error_code error;
    if (path == "-")
        return path;
    if (std::filesystem::exists(path, error) && !std::filesystem::is_directory(path, error))
        return path;

    for (const Format* format : formats()) {
        if (!format->findByName)
            continue;
        if (const auto found = format->findByName(path))
            return *found;
    }
    return path;
}

/// Unset if the trace is a file, or the user has named a format whose traces are.
std::optional<TraceFolder> findFolder(const LoadRequest& request, Progress& progress)
{
    const Format* named = findFormat(request.format);
    const bool mayBeFolder = request.format.empty() || (named && !named->folderKey.empty());
    if (!mayBeFolder)
        return std::nullopt;

    auto folder = findTraceFolder(request.path, progress);
    std::error_code error;
    if (!folder && std::filesystem::is_directory(request.path, error))
        throw FileError("is a folder, and no CTF trace, which has a file named metadata. Open a file in it");
    return folder;
}

/// An archive's own companion is the one that belongs to its trace, so it comes before one that an option names.
void attachCompanion(const Input& input, const Format& format, Options& options)
{
    std::vector<std::string> names;
    for (const Input::Attachment& attachment : input.attachments()) {
        if (attachment.kind != Input::MemberKind::Companion || !format.companionOption)
            continue;
        names.push_back(printable(attachment.name));
        options.set(*format.companionOption, attachment.path());
    }
    if (names.size() > 1)
        throw FileError(
            fmt::format("holds {} files that could belong to its trace; unpack it and pass one with --{}: {}",
                        names.size(), format.companionOption->name, fmt::join(names, ", ")));
}

/// Null if the format has no addresses, or the user no symbols.
std::shared_ptr<const Symbols> readSymbols(const Format& format, const Options& options, Progress& progress)
{
    if (options.text(symbolsOption).empty() || std::ranges::count(format.options, &symbolsOption) == 0)
        return nullptr;
    return std::make_shared<const Symbols>(options, progress);
}

/// Returns the format that the file was read as in the end.
const Format& readAs(const Format& format, Input& input, const ReadRequest& request, TraceBuilder& trace)
{
    try {
        format.read(input, request, trace);
        return format;
    } catch (const OtherFormat& other) {
        input.restart();
        trace.startOver();
        other.format.read(input, request, trace);
        return other.format;
    }
}

/// Throws the reason why a trace has no event and no row, unless the file really is an empty trace.
void refuseEmpty(const LoadRequest& request, const Input& input, const Format& format, const Trace& trace)
{
    const Format* detected = detectFormat(input.head());
    if (detected && detected != &format)
        throw FileError(fmt::format("is no {}, but seems to be of the format '{}': tickscope-cli report reads it",
                                    format.title, detected->name));

    const std::vector<Problem>& problems = trace.problems.all();
    const bool isSoundButEmpty = problems.empty() && !input.head().empty();
    const bool explainsItself = !trace.advice.empty();
    if (request.mayBeEmpty || isSoundButEmpty || explainsItself)
        return;

    std::string message = fmt::format("has no event that can be read as {}: expected {}", format.title, format.expects);
    if (!problems.empty() && problems.front().firstLine != 0)
        message += fmt::format(" (line {}: {})", problems.front().firstLine, problems.front().message);
    else if (!problems.empty())
        message += fmt::format(" ({})", problems.front().message);
    throw FileError(message);
}

TracePointer read(LoadRequest request, Progress& progress)
{
    request.path = findFile(request.path);
    const auto folder = findFolder(request, progress);
    if (folder) {
        request.path = folder->path;
        request.read.folder = folder->path;
    }
    if (request.format.empty())
        request.read.otherFormats = formats();

    Input input(folder ? folder->keyFile : request.path, {request.keepsSource, classifyMember}, progress);
    const Format& chosen = folder ? *folder->format : chooseFormat(request, input);
    attachCompanion(input, chosen, request.read.options);
    request.read.symbols = readSymbols(chosen, request.read.options, progress);

    TraceBuilder builder;
    const Format& format = readAs(chosen, input, request.read, builder);
    if (input.file()->wasModified())
        throw FileError("changed while it was being read; open it again once the recording has ended");
    builder.finishTracks();
    noteWrapperFaults(input.faults(), format.isInOrderOfTime, builder.problems());

    Trace& trace = builder.draft();
    trace.path = request.path;
    trace.format = format.name;
    trace.isReloadable = request.path != "-" && input.file()->isSeekable();
    trace.parts = request.read.parts;
    trace.otherFiles.insert(trace.otherFiles.end(), trace.parts.begin(), trace.parts.end());
    if (!trace.fileChanged)
        trace.fileChanged = [file = input.file()] { return file->wasModifiedOrReplaced(); };
    if (const auto& symbols = request.read.symbols)
        trace.sourceLineAt = std::bind_front(&Symbols::sourceLineAt, symbols);
    if (trace.events.empty() && trace.rows.empty() && request.read.needsEvents)
        refuseEmpty(request, input, chosen, trace);
    return std::move(builder).finish(request.dispose);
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
        if (isSymbolFile(input.head()))
            return &symbolsOption;

        // What a companion is known by can come late, as in the kernel log of a whole boot.
        if (const Format* format = formatWithCompanion(input.lookAhead()))
            return format->companionOption;
    } catch (const std::runtime_error&) {
        // Loading it as a trace will report the cause.
    }
    return nullptr;
}

bool mayBeOwnLog(const std::string& path)
{
    try {
        if (path == "-" || !std::filesystem::is_regular_file(path))
            return false;
        Progress progress;
        Input input(path, {}, progress);
        const Format* format = detectFormat(input.head());
        const bool isText = !trimmed(input.head()).empty() && !contains(input.head(), {"\0\0", 2});
        if (!isText)
            return false;
        return format ? format == &ownLogFormat : !isSymbolFile(input.head());
    } catch (const std::runtime_error&) {
        return false;
    }
}

std::string formatOfOnlyFile(const std::string& format, const Options& options)
{
    return format.empty() && ownlog::describesLog(options) ? std::string(ownLogFormat.name) : format;
}

std::vector<std::string> inputFiles(const Trace& trace, const Options& options)
{
    std::vector<std::string> files = trace.otherFiles;
    files.push_back(trace.path);
    for (const OptionSpec* option : loadOptions()) {
        if (!option->namesFiles())
            continue;
        for (const std::string_view item : options.list(*option))
            files.push_back(FileAtOffset::parse(item).path);
    }
    return files;
}

} // namespace tickscope
