#pragma once

#include "base/progress.h"
#include "formats/ownlog/description.h"

#include <span>

namespace tickscope::ownlog {

/// A log's first lines, and what their columns seem to hold.
struct Suggestion {
    struct Line {
        std::string text;
        /// Empty for a line that is not as wide as most, such as a title.
        std::vector<std::string> cells;
    };

    std::vector<Line> lines;
    /// One for each column. It is unset for a field.
    std::vector<std::optional<Part>> columns;
    /// What the header, if there is one, would make of each.
    std::vector<std::optional<Part>> titled;
    /// The words that seem to stand for an entry and an exit, if they are not the usual ones.
    std::string callWords;
};

/// Throws FileError.
Suggestion suggestDescription(const std::string& path, Progress& progress);

/// The value of --columns for that choice. `timeName` is "time", or one with a unit such as "time_us".
std::string columnsText(const Suggestion& suggestion, std::span<const std::optional<Part>> chosen,
                        std::string_view timeName);

} // namespace tickscope::ownlog
