#include "catalog/tables.h"
#include "base/errors.h"
#include "bench/bench.h"
#include "catalog/loader.h"

#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <vector>

namespace tickscope {

namespace {

void makeAllRows(const Analysis& analysis, const TraceScope& scope)
{
    const Table table = computeTable(analysis, scope, {}, {});
    for (std::size_t row = 0; row < table.rowCount(); ++row)
        table.row(row);
}

int timeTables(const std::string& path)
{
    const TraceScope scope{{{loadForBench(path)}}};
    for (const Analysis* analysis : analyses()) {
        if (!analysis->isOfferedForAny(scope.traces))
            continue;
        try {
            std::array<double, 3> times{};
            for (double& time : times) {
                // Otherwise a small table would find its pages left over from the last run, and a large one would not.
                malloc_trim(0);
                time = millisecondsOf([&] { makeAllRows(*analysis, scope); });
            }
            fmt::print("{} {:.3f}\n", analysis->name, std::ranges::min(times));
        } catch (const UsageError&) {
            // It is about one thread, moment or event, which only a user can name.
            continue;
        }
    }
    return Done;
}

struct SidesArguments {
    std::string before;
    std::string after;
    std::vector<std::string> tables;
};

int computeSides(const SidesArguments& arguments)
{
    Progress progress;
    const TraceScope before{{{loadTrace({.path = arguments.before}, progress)}}};
    const TraceScope after{{{loadTrace({.path = arguments.after}, progress)}}};
    for (const std::string& name : arguments.tables) {
        const Analysis* analysis = findAnalysis(name);
        if (!analysis)
            throw UsageError(fmt::format("there is no table '{}'", name));
        const std::array tables{computeTable(*analysis, before, {}, {}), computeTable(*analysis, after, {}, {})};
        fmt::print("{} {} {}\n", name, tables[0].rowCount(), tables[1].rowCount());
    }
    return Done;
}

} // namespace

void addTableCommands(Arguments& program)
{
    addTraceCommand(program, "tables", "Time each table of a trace with all its rows, at best of three", timeTables);

    const auto arguments = std::make_shared<SidesArguments>();
    Arguments sides = program.addCommand("sides", "Load two traces and compute tables of both, as a comparison must",
                                         [arguments] { return computeSides(*arguments); });
    addRequired(sides, "BEFORE", arguments->before, "The earlier trace");
    addRequired(sides, "AFTER", arguments->after, "The later trace");
    sides.add("--table", arguments->tables, "NAME", "A table; they are held one pair at a time");
}

} // namespace tickscope
