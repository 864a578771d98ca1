#include "trackers/slices/flowsteps.h"

#include "model/flows.h"

#include <algorithm>
#include <tuple>

namespace tickscope {

void FlowSteps::addArrows(TraceBuilder& trace)
{
    std::ranges::stable_sort(
        m_steps, {}, [](const Step& step) { return std::tuple(step.key, step.time, step.role != Role::Start); });
    std::vector<Flow> flows;
    for (std::size_t index = 1; index < m_steps.size(); ++index) {
        const Step& from = m_steps[index - 1];
        const Step& to = m_steps[index];
        const bool isSameFlow = from.key == to.key && from.role != Role::End && to.role != Role::Start;
        const std::optional<RowId> fromRow = *from.row;
        const std::optional<RowId> toRow = *to.row;
        if (isSameFlow && fromRow && toRow)
            flows.push_back({from.time, to.time, *fromRow, *toRow});
    }

    if (!flows.empty())
        trace.draft().findFlows = joinedFlowFinder(trace.draft().findFlows, flowFinderOf(std::move(flows)));
}

} // namespace tickscope
