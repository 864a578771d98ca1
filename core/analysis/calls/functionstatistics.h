#pragma once

#include "analysis/calls/callstatistics.h"

#include <span>
#include <string>
#include <vector>

namespace tickscope {

/// Gives the function that a dump watched a row among the functions. The window always sets it.
extern const OptionSpec watchedOption;

struct FunctionStatistics {
    FunctionId function;
    std::string name;
    CallStatistics statistics;
    Location longest;
    Percentiles percentiles;
    /// Whether it is a watched function, whose calls are its dumps.
    bool isWatched = false;
};

/// Functions with a complete call in the range, by rising average as the report prints it.
std::vector<FunctionStatistics> findFunctions(const Query& query);
/// The watched functions that are not among those.
std::vector<FunctionStatistics> findWatchedFunctions(const Query& query, std::span<const FunctionStatistics> called);
Distribution durationsOfFunction(const Query& query, const FunctionStatistics& function);
/// Calls `visit(function, ticks, location)` for each dump that begins in the range, and has a duration.
template <typename Visitor>
void forEachDump(const Query& query, Visitor visit)
{
    for (RowId id = 0; id < query.trace.rows.size(); ++id) {
        const Row& row = query.trace.rows[id];
        if (!row.calls)
            continue;
        for (const CallBatch& dump : row.calls->batches()) {
            if (dump.duration && query.range.contains(dump.range.begin))
                visit(watchedFunction(row), *dump.duration, Location{dump.range, id});
        }
    }
}

} // namespace tickscope
