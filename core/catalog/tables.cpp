#include "catalog/tables.h"

#include "base/errors.h"
#include "catalog/listed.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tickscope {

Analyses analyses()
{
    // clang-format off
    static const std::array all{
        LISTED(Analysis, processesAnalysis),
        LISTED(Analysis, cstatesAnalysis),
        LISTED(Analysis, pstatesAnalysis),
        LISTED(Analysis, idleWakeupsAnalysis),
        LISTED(Analysis, clustersAnalysis),
        LISTED(Analysis, irqsAnalysis),
        LISTED(Analysis, irqLatencyAnalysis),
        LISTED(Analysis, wakeupLatencyAnalysis),
        LISTED(Analysis, wakeupsAnalysis),
        LISTED(Analysis, inversionsAnalysis),
        LISTED(Analysis, explainAnalysis),
        LISTED(Analysis, waitStagesAnalysis),
        LISTED(Analysis, wakeChainAnalysis),
        LISTED(Analysis, threadTimeAnalysis),
        LISTED(Analysis, explainIrqAnalysis),
        LISTED(Analysis, sofAnalysis),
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
        &problemsAnalysis,
    };
    // clang-format on
    return all;
}

HighlightRules highlightRules()
{
    static const std::array all{
        LISTED(HighlightRule, slowFramesRule),
        LISTED(HighlightRule, kernelLatencyRule),
    };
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

std::vector<const Analysis*> withProblemsFirst(Analyses tables)
{
    std::vector<const Analysis*> ordered{&problemsAnalysis};
    std::ranges::remove_copy(tables, std::back_inserter(ordered), &problemsAnalysis);
    return ordered;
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
