#include "analysis/calls/scenarioset.h"
#include "analysis/events/questions.h"
#include "analysis/events/search.h"
#include "analysis/profile/merge.h"
#include "base/errors.h"
#include "bench/bench.h"
#include "catalog/loader.h"
#include "formats/addressnames.h"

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

void addRequired(Arguments& command, const std::string& name, std::string& value, const std::string& help)
{
    command.add(name, value, "", help);
    command.require(name);
}

void addTraceCommand(Arguments& program, const std::string& name, const std::string& help,
                     const std::function<int(const std::string& path)>& run)
{
    const auto path = std::make_shared<std::string>();
    Arguments command = program.addCommand(name, help, [path, run] { return run(*path); });
    addRequired(command, "FILE", *path, "The trace");
}

namespace {

int timeMining(const std::string& path)
{
    TracePointer trace;
    const double load = millisecondsOf([&] { trace = loadForBench(path); });
    const double mining = millisecondsOf([&] { findScenarios({*trace, trace->range, {}, {}}); });
    const double merging = millisecondsOf([&] { mergeTree({*trace, trace->range, {}, {}}, {Weight::Calls}); });
    fmt::print("load_ms={:.1f} mine_ms={:.1f} merge_ms={:.1f}\n", load, mining, merging);
    return Done;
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
    addRequired(command, "FILE", arguments->path, "The trace");
    addRequired(command, "TEXT", arguments->text, "What to find");
}

struct FileAndOptions {
    std::string path;
    Options options;
};

int timeFilter(const FileAndOptions& arguments)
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
    const auto arguments = std::make_shared<FileAndOptions>();
    Arguments command = program.addCommand("filter", "Time the load of a trace, and then its first filter",
                                           [arguments] { return timeFilter(*arguments); });
    addRequired(command, "FILE", arguments->path, "The trace");
    command.addOption(eventOption, arguments->options);
    command.require("--event");
    command.addOption(whereOption, arguments->options);
}

/// The time of the symbols includes reading their files.
int timeResolving(const FileAndOptions& arguments)
{
    TracePointer trace;
    const double load = millisecondsOf([&] { trace = loadForBench(arguments.path); });
    std::vector<std::uint64_t> addresses;
    const auto cursor = trace->source->cursor();
    for (std::size_t index = 0; index < trace->events.size(); ++index)
        addresses.push_back(parseAddress(cursor->fields(trace->events[index].place).function).value_or(0));

    std::size_t named = 0;
    const double resolving = millisecondsOf([&] {
        Progress progress;
        const Symbols symbols(arguments.options, progress);
        NameTable names;
        AddressNames resolver(&symbols, names);
        for (const std::uint64_t address : addresses)
            named += resolver.functionAt(address, 0) != emptyName ? 1U : 0U;
    });
    fmt::print("load_ms={:.1f} resolve_ms={:.1f} named={}\n", load, resolving, named);
    return Done;
}

void addResolveCommand(Arguments& program)
{
    const auto arguments = std::make_shared<FileAndOptions>();
    Arguments command =
        program.addCommand("resolve", "Time the load of a log of addresses, and then the naming of each",
                           [arguments] { return timeResolving(*arguments); });
    addRequired(command, "FILE", arguments->path, "The log");
    command.addOption(symbolsOption, arguments->options);
    command.require("--symbols");
}

void declareCommands(Arguments& program)
{
    addFrameCommands(program);
    addTraceCommand(program, "mine",
                    "Time the load of a trace, the mining of its scenarios, and the merging of its calls", timeMining);
    addSearchCommand(program);
    addFilterCommand(program);
    addResolveCommand(program);
    addTableCommands(program);
    addWriterCommands(program);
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
