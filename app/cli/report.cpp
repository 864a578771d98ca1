#include "base/text.h"
#include "cli/commands.h"
#include "cli/loading.h"
#include "export/htmlreport.h"
#include "export/tableformats.h"
#include "timeline/overview.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <vector>

namespace tickscope {

namespace {

struct ReportArguments : TraceArguments {
    std::string table;
    std::string outputFormat;
    std::string output = "-";
};

int printInfo(TraceArguments& arguments)
{
    std::string text;
    for (const PlacedTrace& placed : loadTraces(arguments)) {
        text += text.empty() ? "" : "\n";
        for (const Fact& fact : describeTrace(*placed.trace))
            text += fmt::format("{:<10}{}\n", fact.name + ": ", printable(fact.value));
        for (const Problem& problem : placed.trace->problems.all()) {
            const std::string line = problem.firstLine != 0 ? fmt::format(", first at line {}", problem.firstLine) : "";
            text += fmt::format("  {} {}{}: {}\n", problem.count, problem.kind, line, printable(problem.message));
        }
    }
    printOutput(text);
    return Done;
}

int printTables(TraceArguments& arguments)
{
    const auto traces = loadTraces(arguments);
    std::string text;
    for (const Analysis* analysis : analyses()) {
        if (traces.empty() || std::ranges::any_of(traces, [&](const PlacedTrace& placed) {
                return analysis->isOfferedFor(*placed.trace);
            }))
            text += fmt::format("{:<20}{}\n", analysis->name, analysis->help);
    }
    printOutput(text);
    return Done;
}

/// Without --table: the main table for CSV, which holds one, and else every table that is not a long list.
std::vector<const Analysis*> defaultAnalyses(std::span<const PlacedTrace> traces, std::string_view format)
{
    auto chosen = offeredAnalyses(traces);
    if (format != "html")
        std::erase_if(chosen, [](const Analysis* analysis) { return analysis->isList; });
    if (format == "csv")
        chosen.resize(1);
    return chosen;
}

void writeTables(std::span<const Table> tables, const ReportArguments& arguments, Output& output)
{
    const bool isSingle = !arguments.table.empty();
    if (arguments.outputFormat == "csv") {
        writeCsv(tables.front(), output);
        return;
    }
    if (arguments.outputFormat == "json") {
        writeJson(tables, isSingle, output);
        return;
    }
    for (const Table& table : tables) {
        output.write(&table == tables.data() ? "" : "\n");
        if (!isSingle)
            output.write(fmt::format("== {}: {} ==\n", table.name, analysisNamed(table.name).help));
        writeText(table, output);
        if (!table.caveat.empty() && arguments.output != "-")
            output.write(table.caveat + '\n');
    }
}

int printReport(ReportArguments& arguments)
{
    arguments.outputFormat = outputFormatFor(arguments.outputFormat, arguments.output);
    const Analysis* named = arguments.table.empty() ? nullptr : &analysisNamed(arguments.table);

    const auto traces = loadTraces(arguments, named);
    const bool ignoresRange = named && !named->needsEvents;
    const auto range = ignoresRange ? std::nullopt : parseRange(arguments.from, arguments.to, traces);

    const auto chosen = named ? std::vector{named} : defaultAnalyses(traces, arguments.outputFormat);
    protectInputs(traces, arguments.options, arguments.output);
    if (arguments.outputFormat == "html") {
        writeFile(arguments.output, htmlReport({traces, range}, nullptr, chosen, arguments.options, {}, {}));
        printProblems(traces);
        return Done;
    }
    std::vector<Table> tables;
    for (const Analysis* analysis : chosen)
        tables.push_back(computeTable(*analysis, traces, range, arguments.options, {}));
    FileOutput output(arguments.output);
    writeTables(tables, arguments, output);
    output.commit();

    if (named && !tables.front().note.empty() && arguments.table != "problems")
        printMessage(tables.front().note);
    if (range && range->united(wholeRange(traces)) != wholeRange(traces))
        printMessage("the range was cut to the trace, so percentages are of the part that it covers");
    if (ignoresRange && !(arguments.from + arguments.to).empty())
        printMessage("this table is of the whole recording, whatever the range");
    if (arguments.table != "problems")
        printProblems(traces);
    return Done;
}

void addListingCommand(Arguments& program, const std::string& name, const std::string& help,
                       int (*run)(TraceArguments&))
{
    const auto arguments = std::make_shared<TraceArguments>();
    Arguments command = program.addCommand(name, help, [arguments, run] { return run(*arguments); });
    arguments->declareFiles(command, name != "tables");
    arguments->declareLoading(command);
    command.setExamples(fmt::format("  tickscope-cli {} trace.dat", name));
}

} // namespace

void addReportCommands(Arguments& program)
{
    addListingCommand(program, "info", "Print a trace's format, range, CPUs, event count and problems", printInfo);
    addListingCommand(program, "tables", "List the tables that a trace has, or all that there are", printTables);

    const auto arguments = std::make_shared<ReportArguments>();
    Arguments command = program.addCommand("report", "Print a trace's tables, for all of it or a range",
                                           [arguments] { return printReport(*arguments); });
    arguments->declareFiles(command, true);
    command.add("--table", arguments->table, "NAME", "One table; `tables` lists them. By default, all the summaries");
    command.addChoice("--format", arguments->outputFormat, {"text", "csv", "json", "html"},
                      "Output format (default: by the extension of -o, or else text)");
    command.add("-o,--output", arguments->output, "OUT", "Write to this file, whole or not at all");
    arguments->declareQuery(command);
    arguments->declareLoading(command);
    command.setExamples(
        "  tickscope-cli report trace.txt --table processes --from +250ms --to +750ms\n"
        "  tickscope-cli report trace.dat --table irq-latency --irq-threshold 200 --format csv -o slow.csv");
}

} // namespace tickscope
