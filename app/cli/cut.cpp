#include "cut/cut.h"
#include "base/errors.h"
#include "cli/commands.h"
#include "cli/loading.h"
#include "cli/printing.h"

#include <fmt/format.h>

#include <memory>
#include <string>

namespace tickscope {

namespace {

struct CutArguments : TraceArguments {
    std::string file;
    std::string output;
};

int run(CutArguments& arguments)
{
    arguments.files = {arguments.file};
    arguments.keepsSource = true;
    const std::vector<PlacedTrace> traces = loadTraces(arguments);
    const PlacedTrace& placed = traces.front();
    const TimeRange range = placed.ownRange(parseRange(arguments.from, arguments.to, traces));
    protectInputs(traces, arguments.options, arguments.output);

    try {
        cutFormatOf(*placed.trace);
    } catch (const UsageError& error) {
        throw UsageError(fmt::format("{}: {}", arguments.file, error.what()));
    }

    FileOutput output(arguments.output);
    const std::string caveat = writeCut(*placed.trace, range, output, {});
    output.commit();
    if (!caveat.empty())
        printMessage("warning: " + caveat);
    printProblems(traces);
    return Done;
}

} // namespace

void addCutCommand(Arguments& program)
{
    const auto arguments = std::make_shared<CutArguments>();
    Arguments command = program.addCommand("cut", "Write a range of a trace as a small trace of its own",
                                           [arguments] { return run(*arguments); });
    command.add("FILE", arguments->file, "", "The trace; - is standard input");
    command.require("FILE");
    arguments->declareRange(command);
    command.add("-o,--output", arguments->output, "OUT",
                "A kernel trace becomes ftrace text, and one of calls Chrome JSON");
    command.require("--output");
    arguments->declareLoading(command);
    command.setExamples({"tickscope-cli cut trace.dat --from 6.96 --to 6.98 -o late-wakeup.txt"});
}

} // namespace tickscope
