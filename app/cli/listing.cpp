#include "base/text.h"
#include "catalog/tables.h"
#include "cli/commands.h"
#include "cli/loading.h"
#include "cli/printing.h"

#include <fmt/format.h>

#include <memory>
#include <string>
#include <vector>

namespace tickscope {

namespace {

std::string infoText(const Trace& trace)
{
    std::vector<Fact> facts = describeTrace(trace);
    facts.insert(facts.begin(), {"file", trace.path});

    std::string text;
    for (const Fact& fact : facts)
        text += fmt::format("{:<10}{}\n", fact.name + ": ", printable(fact.value));
    for (const Problem& problem : trace.problems.all()) {
        const std::string line = problem.firstLine != 0 ? fmt::format(", first at line {}", problem.firstLine) : "";
        text += fmt::format("  {} {}{}: {}\n", problem.count, problem.kind.name(), line, printable(problem.message));
    }
    return text;
}

int printInfo(TraceArguments& arguments)
{
    std::string text;
    for (const PlacedTrace& placed : loadTraces(arguments)) {
        if (!text.empty())
            text += '\n';
        text += infoText(*placed.trace);
    }
    printOutput(text);
    return Done;
}

int printTables(TraceArguments& arguments)
{
    const auto traces = loadTraces(arguments);
    std::string text;
    for (const Analysis* analysis : analyses()) {
        if (traces.empty() || analysis->isOfferedForAny(traces))
            text += fmt::format("{:<20}{}\n", analysis->name, analysis->help);
    }
    printOutput(text);
    return Done;
}

void addInfoCommand(Arguments& program)
{
    const auto arguments = std::make_shared<TraceArguments>();
    Arguments command = program.addCommand("info", "Print a trace's format, range, CPUs, event count and problems",
                                           [arguments] { return printInfo(*arguments); });
    arguments->declareRequiredFiles(command);
    arguments->declareLoading(command);
    command.setExamples({"tickscope-cli info trace.dat"});
}

void addTablesCommand(Arguments& program)
{
    const auto arguments = std::make_shared<TraceArguments>();
    Arguments command = program.addCommand("tables", "List the tables that a trace has, or all that there are",
                                           [arguments] { return printTables(*arguments); });
    arguments->declareFiles(command);
    arguments->declareLoading(command);
    command.setExamples({"tickscope-cli tables trace.dat"});
}

} // namespace

void addListingCommands(Arguments& program)
{
    addInfoCommand(program);
    addTablesCommand(program);
}

} // namespace tickscope
