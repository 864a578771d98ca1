#pragma once

#include "base/options.h"
#include "base/progress.h"
#include "table/table.h"

namespace tickscope::ownlog {

/// What a description makes of a log's first lines, by the reader itself.
struct Preview {
    /// Its first events.
    TablePointer events;
    /// How many events, calls and functions they have.
    std::string summary;
    /// The count and the first message of each kind of problem.
    std::vector<std::string> problems;
    /// Whether the times have no unit of their own, so that a clock rate bears on them.
    bool countsTicks = false;
};

/// Throws FileError and UsageError, as reading the log would.
Preview previewLog(const std::string& path, const Options& options, Progress& progress);

} // namespace tickscope::ownlog
