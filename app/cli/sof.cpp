#include "base/errors.h"
#include "cli/commands.h"
#include "cli/loading.h"
#include "cli/printing.h"
#include "firmware/sof/records.h"
#include "firmware/sof/report.h"
#include "io/output.h"

#include <memory>
#include <string>

namespace tickscope {

namespace {

struct SofArguments {
    std::string file;
    std::string csv;
    std::string html;
    Options options;
};

int run(const SofArguments& arguments)
{
    const TracePointer trace =
        loadShowingProgress({.path = arguments.file, .format = "sof", .mayBeEmpty = true, .read = {arguments.options}});
    if (trace->events.empty())
        throw FileError(arguments.file + ": No valid trace in provided file");

    const TraceScope scope{.traces = {PlacedTrace{trace}}};
    const Table table = computeTable(analysisNamed("sof"), scope, arguments.options, {});
    // An archive can bring its own kernel log, whose names then identify the rows.
    const bool hasNames = table.rows->hasIdentities() || !arguments.options.text(sof::kernelLogOption).empty();
    const SofReport report(table, hasNames);
    for (const std::string& output : {arguments.csv, arguments.html})
        protectInputs(scope.traces, arguments.options, output);

    printOutput(report.text());
    if (!arguments.csv.empty())
        writeFile(arguments.csv, report.csv());
    if (!arguments.html.empty())
        writeFile(arguments.html, report.html());
    printProblems(scope.traces);
    return Done;
}

} // namespace

void addSofCommand(Arguments& program)
{
    const auto arguments = std::make_shared<SofArguments>();
    Arguments command = program.addCommand("sof", "Report the MCPS of each component in a Sound Open Firmware mtrace",
                                           [arguments] { return run(*arguments); });
    command.add("FILE", arguments->file, "", "The mtrace");
    command.require("FILE");
    command.addOption(sof::kernelLogOption, arguments->options);
    command.add("--out2csv", arguments->csv, "FILE", "Also write the table as CSV");
    command.add("--out2html", arguments->html, "FILE", "Also write the table as HTML");
    command.addOption(sof::skipOption, arguments->options);
    command.setExamples({"tickscope-cli sof mtrace.txt --kmsg dmesg.txt -s --out2csv mcps.csv"});
}

} // namespace tickscope
