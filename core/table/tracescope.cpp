#include "table/tracescope.h"

#include "model/kernel/records.h"

#include <algorithm>
#include <functional>

namespace tickscope {

TimeRange PlacedTrace::ownRange(std::optional<TimeRange> shared) const
{
    const TimeRange own = shared ? shared->shifted(-offset) : trace->range;
    if (!own.touches(trace->range))
        return own;
    return {std::max(own.begin, trace->range.begin), std::min(own.end, trace->range.end)};
}

std::string PlacedTrace::name() const
{
    return trace->path == "-" ? "standard input" : trace->path.substr(trace->path.rfind('/') + 1);
}

std::string sourceName(const PlacedTrace& placed, std::span<const PlacedTrace> traces)
{
    const bool sharesName = std::ranges::count(traces, placed.name(), &PlacedTrace::name) > 1;
    return sharesName ? placed.trace->path : placed.name();
}

TimeRange wholeRange(std::span<const PlacedTrace> traces)
{
    TimeRange range = traces.empty() ? TimeRange{} : traces.front().range();
    for (const PlacedTrace& placed : traces)
        range = range.united(placed.range());
    return range;
}

TimeUnit sharedUnit(std::span<const PlacedTrace> traces)
{
    const auto countsTicks = [](const PlacedTrace& placed) { return placed.trace->unit == TimeUnit::Ticks; };
    return !traces.empty() && std::ranges::all_of(traces, countsTicks) ? TimeUnit::Ticks : TimeUnit::Nanoseconds;
}

const kernel::Profile& sharedProfile(std::span<const PlacedTrace> traces)
{
    const auto profileOf = [](const PlacedTrace& placed) { return &kernel::profileOf(*placed.trace); };
    const bool areAlike = std::ranges::adjacent_find(traces, std::not_equal_to(), profileOf) == traces.end();
    return !traces.empty() && areAlike ? *profileOf(traces.front()) : kernel::profile::linuxKernel;
}

} // namespace tickscope
