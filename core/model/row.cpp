#include "model/row.h"

#include "model/kernel/profile.h"

namespace tickscope {

std::string Row::title() const
{
    return pid ? kernel::threadTitle(name, *pid, hasAddress) : name;
}

bool Row::hasAnythingIn(TimeRange range) const
{
    if (counter && counter->at(range.end))
        return true;
    if (calls && !calls->lanes().empty() && !calls->lanes().front().touching(range).empty())
        return true;
    return std::ranges::any_of(layers, [&](const Layer& layer) { return !layer.track->touching(range).empty(); });
}

ValueRange Row::axis() const
{
    ValueRange values = sharedAxis.value_or(counter->extremes());
    values.include({0, 0});
    return values;
}

} // namespace tickscope
