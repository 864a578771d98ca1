#include "catalog/tables.h"

#include "analysis/events/questions.h"
#include "analysis/profile/pathtables.h"
#include "base/errors.h"
#include "catalog/listed.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tickscope {

namespace {

Table computeFindings(const TraceScope& scope, const Options& options, const Progress& progress)
{
    return tableOfFindings(findFindings(scope, findingRules(), options, progress), scope);
}

} // namespace

const Analysis findingsAnalysis{.name = "findings",
                                .title = "Findings",
                                .panel = &summaryPanel,
                                .help = "what deserves a look, the worst first",
                                .appliesTo = [](const Trace&) { return true; },
                                .computeForAll = computeFindings,
                                .columns = findingColumns(),
                                .options = {&allFindingsOption},
                                .isList = true};

Analyses analyses()
{
    // clang-format off
    static const std::array all{
        &findingsAnalysis,
        LISTED(Analysis, processesAnalysis),
        LISTED(Analysis, cpusAnalysis),
        LISTED(Analysis, runQueuesAnalysis),
        LISTED(Analysis, cstatesAnalysis),
        LISTED(Analysis, pstatesAnalysis),
        LISTED(Analysis, idleWakeupsAnalysis),
        LISTED(Analysis, clustersAnalysis),
        LISTED(Analysis, irqsAnalysis),
        LISTED(Analysis, irqLatencyAnalysis),
        LISTED(Analysis, wakeupLatencyAnalysis),
        LISTED(Analysis, responseTimesAnalysis),
        LISTED(Analysis, wakeupsAnalysis),
        LISTED(Analysis, inversionsAnalysis),
        LISTED(Analysis, blockedAnalysis),
        LISTED(Analysis, blockedOnAnalysis),
        LISTED(Analysis, explainAnalysis),
        LISTED(Analysis, waitStagesAnalysis),
        LISTED(Analysis, wakeChainAnalysis),
        LISTED(Analysis, threadTimeAnalysis),
        LISTED(Analysis, explainIrqAnalysis),
        LISTED(Analysis, sofAnalysis),
        LISTED(Analysis, sofTotalsAnalysis),
        LISTED(Analysis, tscAnalysis),
        LISTED(Analysis, tscMissedAnalysis),
        LISTED(Analysis, scopesAnalysis),
        LISTED(Analysis, worstFramesAnalysis),
        LISTED(Analysis, recordingAnalysis),
        LISTED(Analysis, recordingProblemsAnalysis),
        LISTED(Analysis, scenariosAnalysis),
        LISTED(Analysis, calltreeAnalysis),
        LISTED(Analysis, functionsAnalysis),
        LISTED(Analysis, occurrencesAnalysis),
        LISTED(Analysis, profileAnalysis),
        LISTED(Analysis, mergedTreeAnalysis),
        LISTED(Analysis, bottomUpAnalysis),
        LISTED(Analysis, callersAnalysis),
        &foldedAnalysis,
        LISTED(Analysis, blockIoAnalysis),
        LISTED(Analysis, devicePmAnalysis),
        LISTED(Analysis, syscallsAnalysis),
        LISTED(Analysis, spansAnalysis),
        LISTED(Analysis, countersAnalysis),
        LISTED(Analysis, periodsAnalysis),
        LISTED(Analysis, deadlinesAnalysis),
        LISTED(Analysis, deadlineMissesAnalysis),
        LISTED(Analysis, limitsAnalysis),
        LISTED(Analysis, limitMissesAnalysis),
        LISTED(Analysis, eventTypesAnalysis),
        &eventsAnalysis,
        &fieldAnalysis,
        LISTED(Analysis, pairsAnalysis),
        &pairLatencyAnalysis,
        &problemsAnalysis,
    };
    // clang-format on
    return all;
}

HighlightRules highlightRules()
{
    // clang-format off
    static const std::array all{
        LISTED(HighlightRule, slowFramesRule),
        LISTED(HighlightRule, jankHighlightRule),
        LISTED(HighlightRule, kernelLatencyRule),
        LISTED(HighlightRule, deadlineHighlightRule),
        LISTED(HighlightRule, limitHighlightRule),
    };
    // clang-format on
    return all;
}

FindingRules findingRules()
{
    // clang-format off
    static const std::array all{
        LISTED(FindingRule, lostDataRule),
        LISTED(FindingRule, caughtRule),
        LISTED(FindingRule, deadlineRule),
        LISTED(FindingRule, limitRule),
        LISTED(FindingRule, lateWakeupRule),
        LISTED(FindingRule, inversionRule),
        LISTED(FindingRule, slowIrqRule),
        LISTED(FindingRule, longBlockRule),
        LISTED(FindingRule, imbalanceRule),
        LISTED(FindingRule, neverSleepsRule),
        LISTED(FindingRule, slowFrameRule),
        LISTED(FindingRule, jankRule),
        LISTED(FindingRule, peakLoadRule),
        LISTED(FindingRule, slowCallRule),
        LISTED(FindingRule, slowTransitionRule),
    };
    // clang-format on
    return all;
}

const Analysis* findAnalysis(std::string_view name)
{
    const auto found = std::ranges::find(analyses(), name, &Analysis::name);
    return found == analyses().end() ? nullptr : *found;
}

std::vector<const Analysis*> offeredAnalyses(std::span<const PlacedTrace> traces)
{
    std::vector<const Analysis*> offered;
    for (const Analysis* analysis : analyses()) {
        if (analysis->panel && analysis->isOfferedForAny(traces))
            offered.push_back(analysis);
    }
    return offered;
}

std::vector<const Analysis*> reportedUnasked(std::vector<const Analysis*> tables, const Options& options)
{
    std::erase_if(tables, [&](const Analysis* table) { return !table->isReportedUnasked(options); });
    return tables;
}

void checkApplies(const Analysis& analysis, std::span<const PlacedTrace> traces)
{
    if (analysis.appliesToAny(traces))
        return;

    std::vector<std::string_view> names;
    for (const Analysis* offered : offeredAnalyses(traces))
        names.push_back(offered->name);
    throw UsageError(
        fmt::format("this kind of trace has no table '{}'; it has {}", analysis.name, fmt::join(names, ", ")));
}

const Analysis& mainAnalysis(std::span<const PlacedTrace> traces)
{
    // Every trace has the table of problems, which is a summary.
    const std::vector<const Analysis*> offered = reportedUnasked(offeredAnalyses(traces), {});
    return **std::ranges::find(offered, false, &Analysis::isList);
}

std::vector<const OptionSpec*> queryOptions()
{
    std::vector<const OptionSpec*> options;
    for (const Analysis* analysis : analyses()) {
        for (const OptionSpec* option : analysis->options) {
            if (std::ranges::count(options, option) == 0)
                options.push_back(option);
        }
    }
    return options;
}

} // namespace tickscope
