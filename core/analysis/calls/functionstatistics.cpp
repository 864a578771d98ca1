#include "analysis/calls/functionstatistics.h"

#include "base/sorting.h"

#include <map>

namespace tickscope {

namespace {

/// Calls `visit(function, call, visit, row)` for each call that the rules keep and the range counts.
template <typename Visitor>
void forEachCountedCall(const Query& query, const ShapeRules& rules, const FunctionTable& functions, Visitor visitor)
{
    Shaper shaper(query.trace, rules, functions);
    for (const Forest& forest : findForests(query, rules, functions)) {
        query.progress.throwIfCancelled();
        shaper.shape(forest);
        const CallTrack& calls = *query.trace.rows[forest.row].calls;
        for (const Shaper::Visit& visit : shaper.visits()) {
            const Call call = calls.call(visit.call);

            // A batch is in the range as a whole, or not at all.
            const Nanos start = forest.batch != 0 ? forest.start : call.start;
            if (beginsInRange(query, start))
                visitor(functions[call.name].function, call, visit, forest.row);
        }
    }
}

} // namespace

const OptionSpec watchedOption{
    .name = "watched",
    .type = OptionType::Flag,
    .label = "Watched function",
    .help = "Give the function that a dump watched a row in the table functions, as the window does"};

std::vector<FunctionStatistics> findFunctions(const Query& query)
{
    const ShapeRules rules(query.options);
    const FunctionTable functions(query.trace, rules, query.progress);

    // Each function's place in `found`, plus 1, so that 0 stands for one that has not been met.
    std::vector<std::uint32_t> placePlusOne(functions.size());
    std::vector<FunctionStatistics> found;
    std::vector<std::vector<std::int64_t>> durations;
    const auto count = [&](FunctionId id, const Call& call, const Shaper::Visit& visit, RowId row) {
        if (placePlusOne[id] == 0) {
            found.push_back({id, std::string(functions.name(id))});
            durations.emplace_back();
            placePlusOne[id] = std::uint32_t(found.size());
        }
        FunctionStatistics& function = found[placePlusOne[id] - 1];
        if (call.complete && call.duration > function.statistics.durations.greatest)
            function.longest = placeOf(call, row);
        function.statistics.add(call, visit);
        if (call.complete)
            durations[placePlusOne[id] - 1].push_back(call.duration);
    };
    forEachCountedCall(query, rules, functions, count);
    for (std::size_t place = 0; place < found.size(); ++place)
        found[place].percentiles = percentilesOf(durations[place]);

    std::erase_if(found, [](const FunctionStatistics& function) { return function.statistics.durations.count == 0; });
    sortStably(found, [&](const FunctionStatistics& function) {
        return hundredths(query.trace, function.statistics.durations.total, function.statistics.durations.count);
    });
    return found;
}

std::vector<FunctionStatistics> findWatchedFunctions(const Query& query, std::span<const FunctionStatistics> called)
{
    std::map<std::string_view, std::pair<FunctionStatistics, std::vector<std::int64_t>>> byName;
    forEachDump(query, [&](std::string_view name, std::int64_t ticks, const Location& location) {
        auto& [function, durations] = byName[name];
        if (ticks > function.statistics.durations.greatest)
            function.longest = location;
        function.statistics.durations.add(ticks);
        durations.push_back(ticks);
    });
    for (const FunctionStatistics& function : called)
        byName.erase(function.name);

    std::vector<FunctionStatistics> watched;
    for (auto& [name, entry] : byName) {
        auto& [function, durations] = entry;
        function.name = name;
        function.percentiles = percentilesOf(durations);
        function.isWatched = true;
        watched.push_back(std::move(function));
    }
    return watched;
}

Distribution durationsOfFunction(const Query& query, const FunctionStatistics& function)
{
    Distribution durations{
        .title = function.name, .unit = {query.trace.unit}, .isOfCalls = true, .subject = function.name};
    if (function.isWatched) {
        forEachDump(query, [&](std::string_view name, std::int64_t ticks, const Location& location) {
            if (name == function.name)
                durations.samples.push_back({query.trace.callNanos(ticks), location});
        });
    } else {
        const ShapeRules rules(query.options);
        const FunctionTable functions(query.trace, rules, query.progress);
        forEachCountedCall(
            query, rules, functions, [&](FunctionId id, const Call& call, const Shaper::Visit&, RowId row) {
                if (id == function.function && call.complete)
                    durations.samples.push_back({query.trace.callNanos(call.duration), placeOf(call, row)});
            });
    }
    sortByTime(durations);
    return durations;
}

} // namespace tickscope
