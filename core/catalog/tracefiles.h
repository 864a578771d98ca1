#pragma once

#include "base/progress.h"
#include "formats/format.h"

#include <optional>
#include <string>
#include <vector>

namespace tickscope {

/// Where a trace is that is a folder.
struct TraceFolder {
    std::string path;
    /// One of the files that make it a trace.
    std::string keyFile;
    const Format* format = nullptr;
};

/// The trace that a folder is, or that a file in one stands for. Throws FileError and Cancelled.
std::optional<TraceFolder> findTraceFolder(const std::string& path, Progress& progress);

/// One trace among some files that were given together.
struct TraceFiles {
    /// The index of its first file.
    std::size_t first = 0;
    std::vector<std::string> parts;
};

/// Most files are a trace each. Those of one folder's trace are that trace once, and ESP-IDF's cores are one.
std::vector<TraceFiles> groupIntoTraces(const std::vector<std::string>& paths);

/// For Input::Settings.
Input::MemberKind classifyMember(std::string_view name, std::string_view head);

} // namespace tickscope
