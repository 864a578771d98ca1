#include "analysis/calls/scenarioset.h"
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

void addMineCommand(Arguments& program)
{
    const auto path = std::make_shared<std::string>();
    program
        .addCommand(
            "mine", "Time the load of a trace, and then the scenarioSet of its scenarios",
            [path] {
                TracePointer trace;
                const double load = millisecondsOf([&] { trace = loadForBench(*path); });
                const double scenarioSet = millisecondsOf([&] { findScenarios({*trace, trace->range, {}, {}}); });
                fmt::print("load_ms={:.1f} mine_ms={:.1f}\n", load, scenarioSet);
                return Done;
            })
        .add("FILE", *path, "", "The trace", true);
}

void addSearchCommand(Arguments& program)
{
    const auto words = std::make_shared<std::array<std::string, 2>>();
    Arguments command = program.addCommand("search", "Time a search of a loaded trace, at best of five", [words] {
        const std::array traces{PlacedTrace{loadForBench(words->at(0))}};
        std::size_t hits = 0;
        std::array<double, 5> times{};
        for (double& time : times)
            time = millisecondsOf([&] { hits = search(traces, words->at(1), false, {}).hits.size(); });
        fmt::print("search_ms={:.1f} hits={}\n", std::ranges::min(times), hits);
        return Done;
    });
    command.add("FILE", words->at(0), "", "The trace", true);
    command.add("TEXT", words->at(1), "", "What to find", true);
}

} // namespace

} // namespace tickscope

int main(int argc, char** argv)
{
    using namespace tickscope;
    return runProgram(
        "tickscope-bench", "The measurements of tests/bench/run that a stopwatch cannot take from outside.", argc, argv,
        [](Arguments program) {
            for (const auto add : {addFramesCommand, addMineCommand, addSearchCommand, addKernelSharkCommand})
                add(program);
        });
}
