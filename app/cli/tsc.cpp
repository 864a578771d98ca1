#include "cli/commands.h"
#include "cli/loading.h"
#include "cli/printing.h"
#include "firmware/tsc/report.h"

#include <array>
#include <memory>
#include <string>

namespace tickscope {

namespace {

int run(const std::string& file)
{
    const TracePointer trace = loadShowingProgress({.path = file, .format = "tsc", .mayBeEmpty = true});
    printOutput(tscReport({*trace, trace->range, {}, {}}));
    printProblems(std::array{PlacedTrace{trace}});
    return Done;
}

} // namespace

void addTscCommand(Arguments& program)
{
    const auto file = std::make_shared<std::string>("-");
    Arguments command = program.addCommand("tsc", "Report the ticks between the events of a TSC event log",
                                           [file] { return run(*file); });
    command.add("FILE", *file, "", "The log (default: standard input)");
    command.setExamples({"./python bench.py 2>&1 >/dev/null | tickscope-cli tsc"});
}

} // namespace tickscope
