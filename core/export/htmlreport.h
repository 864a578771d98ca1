#pragma once

#include "base/progress.h"
#include "table/compare.h"

#include <span>
#include <string>
#include <vector>

namespace tickscope {

/// What the window adds to a report.
struct ReportExtras {
    struct Note {
        TimeRange range;
        std::string text;
    };

    /// A PNG file in base64.
    std::string picture;
    std::vector<Note> notes;
};

/// One page with no script and no outside resource. With `baseline`, summaries are compared with it.
std::string htmlReport(const Side& side, const Side* baseline, std::span<const Analysis* const> tables,
                       const Options& options, const ReportExtras& extras, const Progress& progress);

} // namespace tickscope
