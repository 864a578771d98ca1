#include "analysis/calls/callstatistics.h"

#include "base/text.h"

#include <algorithm>

namespace tickscope {

void CallStatistics::add(const Call& call, const Shaper::Visit& visit)
{
    if (!call.complete)
        return;
    durations.add(call.duration);
    hiddenTotal += visit.hiddenTime;
    if (visit.childTime >= 0) {
        selfTotal += visit.selfTime(call);
        ++selfCount;
    }
}

Cell meanCell(const Trace& trace, Wide totalTicks, std::int64_t count)
{
    if (count <= 0 || !trace.callTicksPerSecond)
        return {};
    return trace.callNanos(totalTicks, count);
}

Cells durationCells(const Trace& trace, const Summary& ticks)
{
    if (ticks.count == 0)
        return {Cell(), Cell(), Cell(), Cell()};
    return {meanCell(trace, ticks.total, ticks.count), meanCell(trace, ticks.least, 1),
            meanCell(trace, ticks.greatest, 1), meanCell(trace, Wide(ticks.greatest) - ticks.least, 1)};
}

Cells percentileCells(const Trace& trace, const Percentiles& ticks)
{
    if (!ticks.median || !ticks.p99)
        return {Cell(), Cell()};
    return {meanCell(trace, *ticks.median, 1), meanCell(trace, *ticks.p99, 1)};
}

Location placeOf(const Call& call, RowId row)
{
    return {{call.start, call.end}, row, call.depth};
}

std::string_view watchedFunction(const Row& row)
{
    // After a reboot the dumps go on in a row named "f #2", and must still be compared with those of "f".
    constexpr std::string_view bootNumberPrefix = " #";
    return before(row.name, bootNumberPrefix);
}

bool beginsInRange(const Query& query, Nanos start)
{
    return query.range.contains(std::max(start, query.trace.range.begin));
}

std::int64_t hundredths(const Trace& trace, Wide ticks, std::int64_t count)
{
    constexpr std::int64_t hundredthsPerSecond = 100'000'000;
    if (count == 0)
        return 0;

    const Wide ticksPerSecond = trace.callTicksPerSecond.value_or(nanosPerSecond);
    return roundedRatio(ticks * hundredthsPerSecond, ticksPerSecond * count);
}

std::string hundredthsOfMicros(const Trace& trace, Wide ticks, std::int64_t count)
{
    return formatScaled(hundredths(trace, ticks, count), 2);
}

} // namespace tickscope
