#include "catalog/tracefiles.h"

#include "catalog/formats.h"

#include <filesystem>
#include <map>
#include <set>
#include <stdexcept>

namespace tickscope {

namespace {

namespace fs = std::filesystem;

/// Null for anything but a regular file of a known format. Looking into a pipe would take from it what the loader
/// needs.
const Format* formatOfFile(const fs::path& path, std::string* head = nullptr)
{
    try {
        if (path == "-" || !fs::is_regular_file(path))
            return nullptr;
        Progress progress;
        const Input input(path, {}, progress);
        if (head)
            *head = input.head();
        return detectFormat(input.head());
    } catch (const std::runtime_error&) {
        // Loading it as a trace will report the cause.
        return nullptr;
    }
}

/// A trace of another format, or an archive, may have been saved into a trace's folder.
bool standsAlone(const fs::path& file)
{
    try {
        Progress progress;
        const Input input(file, {.classify = classifyMember}, progress);
        const Format* format = detectFormat(input.head());
        return input.isInArchive() || (format && format->folderKey.empty());
    } catch (const FileError&) {
        return false;
    }
}

/// With a name of its own at the end, for titles and messages.
std::string tidied(const fs::path& folder)
{
    fs::path tidy = folder.empty() ? "." : folder;
    while (tidy.has_relative_path() && !tidy.has_filename())
        tidy = tidy.parent_path();
    std::error_code error;
    return tidy.filename() == "." || tidy.filename() == ".." ? fs::weakly_canonical(tidy, error) : tidy;
}

std::optional<TraceFolder> folderAround(const fs::path& path, const Format& format)
{
    std::error_code error;
    const bool isFile = fs::is_regular_file(path, error);
    if (!isFile && !fs::is_directory(path, error))
        return std::nullopt;

    // LTTng keeps an index of each stream in a folder beside it.
    fs::path folder = tidied(isFile ? path.parent_path() : path);
    if (folder.filename() == "index" && !fs::exists(folder / format.folderKey, error))
        folder = tidied(folder.parent_path());

    const fs::path key = folder / format.folderKey;
    if (formatOfFile(key) != &format || (isFile && standsAlone(path)))
        return std::nullopt;
    return TraceFolder{folder, key, &format};
}

std::optional<TraceFolder> folderAround(const std::string& path)
{
    if (path == "-")
        return std::nullopt;

    for (const Format* format : formats()) {
        if (format->folderKey.empty())
            continue;
        if (auto folder = folderAround(path, *format))
            return folder;
    }
    return std::nullopt;
}

} // namespace

std::optional<TraceFolder> findTraceFolder(const std::string& path, Progress& progress)
{
    std::error_code error;
    if (auto folder = folderAround(path); folder || !fs::is_directory(path, error))
        return folder;

    for (const Format* format : formats()) {
        if (format->folderKey.empty())
            continue;
        const std::string top = tidied(path);
        if (const auto found = findFoldersWith(top, format->folderKey, progress); !found.empty())
            return TraceFolder{top, fs::path(found.front()) / format->folderKey, format};
    }
    return std::nullopt;
}

std::vector<TraceFiles> groupIntoTraces(const std::vector<std::string>& paths)
{
    if (paths.size() == 1)
        return {TraceFiles()};

    std::vector<TraceFiles> traces;
    std::set<std::string> folders;
    std::map<const Format*, std::size_t> tracesInParts;
    for (std::size_t index = 0; index < paths.size(); ++index) {
        if (const auto folder = folderAround(paths[index])) {
            if (folders.insert(folder->path).second)
                traces.push_back({index});
            continue;
        }

        std::string head;
        const Format* format = formatOfFile(paths[index], &head);
        const bool isPart = format && format->recognisesPart && format->recognisesPart(head);
        if (isPart && !tracesInParts.try_emplace(format, traces.size()).second)
            traces[tracesInParts[format]].parts.push_back(paths[index]);
        else
            traces.push_back({index});
    }
    return traces;
}

Input::MemberKind classifyMember(std::string_view name, std::string_view head)
{
    const Format* format = detectFormat(head.substr(0, Input::headBytes));
    if (!format)
        return formatWithCompanion(head) ? Input::MemberKind::Companion : Input::MemberKind::Other;
    if (!format->folderKey.empty() && FolderFile::baseNameOf(name) == format->folderKey)
        return Input::MemberKind::FolderKey;

    const bool isNamedAsPart = format->namesPart && format->namesPart(std::string(name));
    const bool isPart = isNamedAsPart || (format->recognisesPart && format->recognisesPart(head));
    return isPart ? Input::MemberKind::Part : Input::MemberKind::Trace;
}

} // namespace tickscope
