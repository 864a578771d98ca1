#include "catalog/report.h"
#include "analysis/events/eventstable.h"
#include "analysis/events/questions.h"
#include "analysis/profile/pathtables.h"
#include "base/text.h"
#include "catalog/tables.h"
#include "cli/commands.h"
#include "cli/loading.h"
#include "cli/printing.h"
#include "export/tableformats.h"
#include "io/output.h"

#include <fmt/format.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tickscope {

namespace {

struct ReportArguments : TraceArguments {
    std::string table;
    OutputArguments output;
};

/// Without --table: the main table for CSV, which holds one, and else the findings and every table but the long lists.
std::vector<const Analysis*> defaultAnalyses(std::span<const PlacedTrace> traces, OutputFormat format,
                                             const Options& options)
{
    if (format == OutputFormat::Csv)
        return {&mainAnalysis(traces)};

    auto chosen = reportedUnasked(offeredAnalyses(traces), options);
    if (format != OutputFormat::Html)
        std::erase_if(chosen,
                      [](const Analysis* analysis) { return analysis->isList && analysis != &findingsAnalysis; });
    return chosen;
}

void writeTextTables(std::span<const Table> tables, const ReportArguments& arguments, Output& output)
{
    for (const Table& table : tables) {
        if (&table != &tables.front())
            output.write("\n");
        if (arguments.table.empty())
            output.write(fmt::format("== {}: {} ==\n", table.name, analysisNamed(table.name).help));
        if (arguments.table.empty() && table.name == findingsAnalysis.name)
            writeFindings(table, output);
        else if (table.name == foldedAnalysis.name)
            writeFolded(table, output);
        else if (arguments.table.empty())
            writeTextSummary(table, output);
        else
            writeText(table, output);

        // On a terminal, the caveat comes with the problems.
        if (!table.caveat.empty() && arguments.output.path != "-")
            output.write(table.caveat + '\n');
    }
}

void writeTables(std::span<const Table> tables, const ReportArguments& arguments)
{
    const OutputFormat format = arguments.output.format();
    const bool isSingle = !arguments.table.empty();
    FileOutput output(arguments.output.path);
    if (format == OutputFormat::Csv)
        writeCsv(tables.front(), output);
    else if (format == OutputFormat::Json)
        writeJson(tables, isSingle, output);
    else
        writeTextTables(tables, arguments, output);
    output.commit();
}

/// So that `| head` answers at once.
void writeEventsAsFound(const TraceScope& scope, const ReportArguments& arguments)
{
    const bool isCsv = arguments.output.format() == OutputFormat::Csv;
    FileOutput output(arguments.output.path);
    bool isFirst = true;
    std::vector<std::size_t> widths;
    const auto write = [&](const Table& part) {
        if (isCsv)
            writeCsv(part, output, {.hasHeadings = isFirst});
        else
            writeTextPart(part, widths, output);
        isFirst = false;
        output.flush();
    };

    Table empty;
    streamEvents(scope.traces.front(), scope.range, arguments.options, [&](const Table& part) {
        if (part.rowCount() > 0)
            write(part);
        else
            empty = part;
    });
    if (isFirst)
        write(empty);
    output.commit();
}

bool exceedsTraces(const TraceScope& scope)
{
    const TimeRange whole = wholeRange(scope.traces);
    return scope.range && scope.range->united(whole) != whole;
}

int run(ReportArguments& arguments)
{
    const Analysis* named = tableAskedFor(arguments.table, arguments.options);
    if (named)
        arguments.table = named->name;
    const bool ignoresRange = named && !named->needsEvents;
    TraceScope scope{loadTraces(arguments, named)};
    if (!ignoresRange)
        scope.range = parseRange(arguments.from, arguments.to, scope.traces);
    protectInputs(scope.traces, arguments.options, arguments.output.path);
    if (named)
        checkApplies(*named, scope.traces);

    const OutputFormat format = arguments.output.format();
    const auto chosen = named ? std::vector{named} : defaultAnalyses(scope.traces, format, arguments.options);
    if (format == OutputFormat::Html) {
        const ReportContent content{.scope = scope, .tables = chosen, .options = arguments.options};
        writeFile(arguments.output.path, reportPage(content, {}));
        printProblems(scope.traces);
        return Done;
    }

    if (named == &eventsAnalysis && format != OutputFormat::Json && scope.traces.size() == 1) {
        writeEventsAsFound(scope, arguments);
        printProblems(scope.traces);
        return Done;
    }

    std::vector<Table> tables;
    for (const Analysis* analysis : chosen)
        tables.push_back(computeTable(*analysis, scope, arguments.options, {}));
    writeTables(tables, arguments);

    const bool listsProblems = named == &problemsAnalysis;
    if (named && !listsProblems && !tables.front().note.empty())
        printMessage(tables.front().note);
    if (exceedsTraces(scope))
        printMessage("the range was cut to the trace, so percentages are of the part that it covers");
    if (ignoresRange && (!arguments.from.empty() || !arguments.to.empty()))
        printMessage("this table is of the whole recording, whatever the range");
    if (!listsProblems)
        printProblems(scope.traces);
    return Done;
}

} // namespace

void addReportCommand(Arguments& program)
{
    const auto arguments = std::make_shared<ReportArguments>();
    Arguments command = program.addCommand("report", "Print a trace's tables, for all of it or a range",
                                           [arguments] { return run(*arguments); });
    arguments->declareRequiredFiles(command);
    command.add("--table", arguments->table, "NAME", "One table; `tables` lists them. By default, all the summaries");
    arguments->output.declare(command);
    arguments->declareQuery(command);
    arguments->declareLoading(command);
    command.setExamples(
        {"tickscope-cli report trace.txt --table processes --from +250ms --to +750ms",
         "tickscope-cli report trace.dat --table irq-latency --irq-threshold 200 --format csv -o slow.csv",
         "tickscope-cli report trace.dat --table events --event sched_switch --where 'prev_state == \"D\"'",
         "tickscope-cli report trace.dat --table pair-latency --begin dma_submit --end dma_done --key cookie"});
}

} // namespace tickscope
