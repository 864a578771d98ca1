#include "model/flows.h"

#include <algorithm>

namespace tickscope {

FlowFinder flowFinderOf(std::vector<Flow> flows)
{
    std::ranges::stable_sort(flows, {}, &Flow::from);
    return [flows = std::move(flows)](TimeRange range, std::optional<RowId> row, std::size_t limit) {
        constexpr std::ptrdiff_t mostSearched = 50'000;
        // One that began long before the view is a line with no visible cause.
        const auto first =
            std::ranges::lower_bound(flows, saturatingSum(range.begin, -range.length()), {}, &Flow::from);
        const auto last = std::ranges::upper_bound(flows, range.end, {}, &Flow::from);
        std::vector<Flow> found;
        const auto isWanted = [&](const Flow& flow) {
            const bool touchesRow = !row || flow.fromRow == row || flow.toRow == row;
            return flow.to >= range.begin && touchesRow;
        };
        std::copy_if(first, first + std::min(last - first, mostSearched), std::back_inserter(found), isWanted);

        // With too many to draw, one row keeps its first flows, and the whole view gets none.
        if (found.size() > limit)
            found.resize(row ? limit : 0);
        return found;
    };
}

FlowFinder joinedFlowFinder(FlowFinder first, FlowFinder second)
{
    if (!first)
        return second;
    if (!second)
        return first;

    return [first = std::move(first), second = std::move(second)](TimeRange range, std::optional<RowId> row,
                                                                  std::size_t limit) {
        std::vector<Flow> flows = first(range, row, limit);
        std::ranges::copy(second(range, row, limit), std::back_inserter(flows));
        return flows;
    };
}

} // namespace tickscope
