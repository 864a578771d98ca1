#include "table/analysis.h"

#include <array>
#include <span>

namespace tickscope {

extern const Analysis processesAnalysis, cstatesAnalysis, pstatesAnalysis, idleWakeupsAnalysis, clustersAnalysis,
    irqsAnalysis, irqLatencyAnalysis, wakeupLatencyAnalysis, wakeupsAnalysis, inversionsAnalysis, explainAnalysis,
    waitStagesAnalysis, wakeChainAnalysis, threadTimeAnalysis, explainIrqAnalysis, scenariosAnalysis, calltreeAnalysis,
    functionsAnalysis, occurrencesAnalysis, sofAnalysis, tscAnalysis, tscMissedAnalysis, scopesAnalysis,
    worstFramesAnalysis, recordingAnalysis, recordingProblemsAnalysis, problemsAnalysis;

std::span<const Analysis* const> analyses()
{
    static const std::array all{&processesAnalysis,  &cstatesAnalysis,
                                &pstatesAnalysis,    &idleWakeupsAnalysis,
                                &clustersAnalysis,   &irqsAnalysis,
                                &irqLatencyAnalysis, &wakeupLatencyAnalysis,
                                &wakeupsAnalysis,    &inversionsAnalysis,
                                &explainAnalysis,    &waitStagesAnalysis,
                                &wakeChainAnalysis,  &threadTimeAnalysis,
                                &explainIrqAnalysis, &sofAnalysis,
                                &tscAnalysis,        &tscMissedAnalysis,
                                &scopesAnalysis,     &worstFramesAnalysis,
                                &recordingAnalysis,  &recordingProblemsAnalysis,
                                &scenariosAnalysis,  &calltreeAnalysis,
                                &functionsAnalysis,  &occurrencesAnalysis,
                                &problemsAnalysis};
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
        if (!analysis->panel.empty() && std::ranges::any_of(traces, [&](const PlacedTrace& placed) {
                return analysis->isOfferedFor(*placed.trace);
            }))
            offered.push_back(analysis);
    }
    return offered;
}

std::vector<const OptionSpec*> queryOptions()
{
    std::vector<const OptionSpec*> options;
    for (const Analysis* analysis : analyses()) {
        for (const OptionSpec* option : analysis->options) {
            if (std::ranges::find(options, option) == options.end())
                options.push_back(option);
        }
    }
    return options;
}

} // namespace tickscope
