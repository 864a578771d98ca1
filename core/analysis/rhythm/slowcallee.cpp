#include "analysis/rhythm/slowcallee.h"

#include "analysis/calls/scenarioset.h"
#include "base/text.h"

#include <fmt/format.h>

#include <map>

namespace tickscope {

namespace {

/// The calls [first, end) of a row: one run, with all that it called.
struct Run {
    RowId row = 0;
    std::uint32_t first = 0;
    std::uint32_t end = 0;

    bool operator==(const Run&) const = default;
};

struct Spent {
    Wide ticks = 0;
    std::int64_t calls = 0;
    Location longest;
};

using SpentByName = std::unordered_map<NameId, Spent>;

Run runAt(const CallTrack& calls, RowId row, std::uint32_t first)
{
    return {row, first, endOfSubtree(calls, first)};
}

/// Adds each function's own time. Returns false, having added nothing, if a call is incomplete.
bool addOwnTimes(const Trace& trace, const Run& run, SpentByName& spent)
{
    const CallTrack& calls = *trace.rows[run.row].calls;
    for (std::uint32_t number = run.first; number < run.end; ++number) {
        if (!calls.call(number).complete)
            return false;
    }

    std::vector<Spent*> callers;
    for (std::uint32_t number = run.first; number < run.end; ++number) {
        const Call call = calls.call(number);
        callers.resize(call.depth - calls.call(run.first).depth);
        if (!callers.empty())
            callers.back()->ticks -= call.duration;

        Spent& own = spent[call.name];
        own.ticks += call.duration;
        if (own.calls++ == 0 || call.end - call.start > own.longest.range.length())
            own.longest = placeOf(call, run.row);
        callers.push_back(&own);
    }
    return true;
}

/// The run at that location, and then all the others of its function. Empty if there is none there.
std::vector<Run> runsOfDumps(const Trace& trace, const Location& location)
{
    std::vector<Run> runs(1);
    for (RowId row = 0; row < trace.rows.size(); ++row) {
        if (!trace.rows[row].calls || watchedFunction(trace.rows[row]) != watchedFunction(trace.rows[*location.row]))
            continue;
        for (const CallBatch& dump : trace.rows[row].calls->batches()) {
            const bool isTheOne = row == location.row && dump.range == location.range;
            const Run run{row, dump.firstCall, dump.endCall};
            if (isTheOne)
                runs.front() = run;
            else
                runs.push_back(run);
        }
    }
    return runs.front() == Run() ? std::vector<Run>() : runs;
}

std::vector<Run> runsOfCall(const Trace& trace, const Location& location, const Progress& progress)
{
    const CallTrack& own = *trace.rows[*location.row].calls;
    if (*location.depth >= own.lanes().size())
        return {};
    const SpanRange<CallSpan> candidates(
        own.lanes()[*location.depth].touching({location.range.end, location.range.end}));
    const auto span = candidates.findIf([&](const CallSpan& one) { return one.end == location.range.end; });
    if (!span)
        return {};

    std::vector<Run> runs{runAt(own, *location.row, span->call)};
    for (RowId row = 0; row < trace.rows.size(); ++row) {
        const CallTrack* calls = trace.rows[row].calls;
        for (std::uint32_t number = 0; calls && number < calls->size(); ++number) {
            progress.throwIfCancelled();
            if (calls->call(number).name != span->name)
                continue;
            const Run run = runAt(*calls, row, number);
            const bool containsTheOne = row == runs.front().row && run.first <= span->call && span->call < run.end;
            if (!containsTheOne)
                runs.push_back(run);
            number = run.end - 1;
        }
    }
    return runs;
}

} // namespace

std::optional<SlowCallee> findSlowCallee(const Trace& trace, const Location& run, const Progress& progress)
{
    if (!run.row || *run.row >= trace.rows.size() || !trace.rows[*run.row].calls || !trace.callTicksPerSecond)
        return std::nullopt;
    const std::vector<Run> runs = run.depth ? runsOfCall(trace, run, progress) : runsOfDumps(trace, run);
    SpentByName inRun;
    if (runs.empty() || !addOwnTimes(trace, runs.front(), inRun) || inRun.size() < 2)
        return std::nullopt;

    SpentByName inOthers;
    std::int64_t others = 0;
    for (const Run& other : std::span(runs).subspan(1)) {
        progress.throwIfCancelled();
        others += addOwnTimes(trace, other, inOthers) ? 1 : 0;
    }
    if (others == 0)
        return std::nullopt;

    std::optional<SlowCallee> worst;
    Wide wholeExcess = 0;
    const auto rank = [](const SlowCallee& one) { return std::pair(one.time - one.usualTime, one.function); };
    for (const auto& [name, spent] : inRun) {
        const Spent& usual = inOthers[name];
        const SlowCallee suspect{
            trace.names[name], trace.callNanos(spent.ticks),      trace.callNanos(usual.ticks, others),
            spent.calls,       roundedRatio(usual.calls, others), spent.longest};
        wholeExcess += std::max<Nanos>(0, suspect.time - suspect.usualTime);
        if (!worst || rank(suspect) > rank(*worst))
            worst = suspect;
    }

    // Where all are a little slower, or the run is like any other, no function is to blame.
    const Nanos excess = worst->time - worst->usualTime;
    const bool isOverTenthOfRun = excess > run.range.length() / 10;
    const bool isThirdOfAllExcess = Wide(excess) * 3 >= wholeExcess;
    return isOverTenthOfRun && isThirdOfAllExcess ? worst : std::nullopt;
}

std::string againstUsual(const SlowCallee& culprit, TimeUnit unit)
{
    if (culprit.usualTime == 0 && culprit.usualCalls == 0)
        return ", against none in the other runs";
    const std::string usual = formatDuration(culprit.usualTime, unit);
    if (culprit.calls == culprit.usualCalls || culprit.usualCalls == 0)
        return ", against a usual " + usual;
    return fmt::format(" in {} calls, against a usual {} in {}", groupDigits(culprit.calls), usual,
                       groupDigits(culprit.usualCalls));
}

} // namespace tickscope
