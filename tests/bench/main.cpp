#include "analysis/calls/scenarioset.h"
#include "analysis/events/questions.h"
#include "analysis/events/search.h"
#include "bench/bench.h"
#include "catalog/loader.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <memory>
#include <string>

namespace tickscope {

double millisecondsOf(const std::function<void()>& work)
{
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

TracePointer loadForBench(const std::string& path)
{
    Progress progress;
    return loadTrace({.path = path, .keepsSource = true}, progress);
}

namespace {

int timeMining(const std::string& path)
{
    TracePointer trace;
    const double load = millisecondsOf([&] { trace = loadForBench(path); });
    const double mining = millisecondsOf([&] { findScenarios({*trace, trace->range, {}, {}}); });
    fmt::print("load_ms={:.1f} mine_ms={:.1f}\n", load, mining);
    return Done;
}

void addMineCommand(Arguments& program)
{
    const auto path = std::make_shared<std::string>();
    Arguments command = program.addCommand("mine", "Time the load of a trace, and then the mining of its scenarios",
                                           [path] { return timeMining(*path); });
    command.add("FILE", *path, "", "The trace");
    command.require("FILE");
}

struct SearchArguments {
    std::string path;
    std::string text;
};

int timeSearch(const SearchArguments& arguments)
{
    const std::array traces{PlacedTrace{loadForBench(arguments.path)}};
    std::size_t hits = 0;
    std::array<double, 5> times{};
    for (double& time : times)
        time = millisecondsOf([&] { hits = search(traces, arguments.text, false, {}).hits.size(); });
    fmt::print("search_ms={:.1f} hits={}\n", std::ranges::min(times), hits);
    return Done;
}

void addSearchCommand(Arguments& program)
{
    const auto arguments = std::make_shared<SearchArguments>();
    Arguments command = program.addCommand("search", "Time a search of a loaded trace, at best of five",
                                           [arguments] { return timeSearch(*arguments); });
    command.add("FILE", arguments->path, "", "The trace");
    command.require("FILE");
    command.add("TEXT", arguments->text, "", "What to find");
    command.require("TEXT");
}

struct FilterArguments {
    std::string path;
    Options options;
};

int timeFilter(const FilterArguments& arguments)
{
    std::array<PlacedTrace, 1> traces;
    std::size_t matches = 0;
    const double load = millisecondsOf([&] { traces.front().trace = loadForBench(arguments.path); });
    const double filter =
        millisecondsOf([&] { matches = findMatches(traces, arguments.options, {})->byTrace[0].size(); });
    fmt::print("load_ms={:.1f} filter_ms={:.1f} matches={}\n", load, filter, matches);
    return Done;
}

void addFilterCommand(Arguments& program)
{
    const auto arguments = std::make_shared<FilterArguments>();
    Arguments command = program.addCommand("filter", "Time the load of a trace, and then its first filter",
                                           [arguments] { return timeFilter(*arguments); });
    command.add("FILE", arguments->path, "", "The trace");
    command.require("FILE");
    command.addOption(eventOption, arguments->options);
    command.require("--event");
    command.addOption(whereOption, arguments->options);
}

void declareCommands(Arguments program)
{
    addFramesCommand(program);
    addMineCommand(program);
    addSearchCommand(program);
    addFilterCommand(program);
    addKernelSharkCommand(program);
}

} // namespace

} // namespace tickscope

int main(int argc, char** argv)
{
    using namespace tickscope;
    const Program program{.name = "tickscope-bench",
                          .help = "The measurements of tests/bench/run that a stopwatch cannot take from outside.",
                          .declare = declareCommands};
    return runProgram(program, argc, argv);
}
