#include "catalog/report.h"

#include "analysis/explain/explanation.h"
#include "catalog/tables.h"

#include <ranges>

namespace tickscope {

namespace {

Story storyOf(const Finding& finding, const ReportContent& content, const Progress& progress)
{
    const PlacedTrace& placed = content.scope.traces[finding.trace];
    const Location location = finding.location.value_or(Location{placed.trace->range});
    const Query wholeTrace{*placed.trace, placed.trace->range, content.options, progress};
    return {placed, location, finding.text, explainItem(wholeTrace, location)};
}

} // namespace

std::string reportPage(ReportContent content, const Progress& progress)
{
    if (std::erase(content.tables, &findingsAnalysis) > 0) {
        content.findings = findFindings(content.scope, findingRules(), content.options, progress);
        // A page with a picture for each of thousands could not be opened.
        constexpr std::size_t mostStories = 40;
        for (const Finding& finding : content.findings->all | std::views::take(mostStories))
            content.stories.push_back(storyOf(finding, content, progress));
    }

    std::erase(content.tables, &problemsAnalysis);
    content.tables.insert(content.tables.begin(), &problemsAnalysis);
    return htmlReport(content, progress);
}

} // namespace tickscope
