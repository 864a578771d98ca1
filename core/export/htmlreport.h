#pragma once

#include "base/progress.h"
#include "table/analysis.h"
#include "table/explanation.h"
#include "table/findings.h"

#include <optional>
#include <string>
#include <vector>

namespace tickscope {

/// What goes into an HTML report.
struct ReportContent {
    struct Note {
        TimeRange range;
        std::string text;
    };

    TraceScope scope;

    /// If it is set, summaries are compared with it.
    std::optional<TraceScope> baseline;

    /// The tables in their order on the page.
    std::vector<const Analysis*> tables;
    Options options;

    /// The window adds these two: the timeline as a PNG file in base64, and its bookmarks.
    std::string picture;
    std::vector<Note> notes;

    /// What the page opens with, and the stories of the worst. reportPage() in the catalog adds these two.
    std::optional<Findings> findings;
    std::vector<Story> stories;
};

/// Makes one page with no script and no outside resource.
std::string htmlReport(const ReportContent& content, const Progress& progress);

} // namespace tickscope
