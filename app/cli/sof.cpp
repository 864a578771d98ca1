#include "cli/commands.h"
#include "cli/loading.h"
#include "firmware/sof/records.h"
#include "firmware/sof/report.h"
#include "io/output.h"

#include <array>
#include <memory>
#include <optional>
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
    const std::array traces{PlacedTrace{loadShowingProgress(
        {.path = arguments.file, .format = "sof", .mayBeEmpty = true, .read = {arguments.options}})}};
    if (traces[0].trace->events.empty())
        throw FileError(arguments.file + ": No valid trace in provided file");
    const Table table = computeTable(analysisNamed("sof"), traces, std::nullopt, arguments.options, {});
    // An archive can bring its own kernel log.
    const SofReport report(table, table.identity || !arguments.options.text(sof::kernelLogOption).empty());
    for (const std::string& output : {arguments.csv, arguments.html})
        protectInputs(traces, arguments.options, output);
    printOutput(report.text());
    if (!arguments.csv.empty())
        writeFile(arguments.csv, report.csv());
    if (!arguments.html.empty())
        writeFile(arguments.html, report.html());
    printProblems(traces);
    return Done;
}

} // namespace

void addSofCommand(Arguments& program)
{
    const auto arguments = std::make_shared<SofArguments>();
    Arguments command = program.addCommand("sof", "Report a SOF mtrace's MCPS, as sof_perf_analyzer.py does",
                                           [arguments] { return run(*arguments); });
    command.add("FILE", arguments->file, "", "The mtrace", true);
    command.addOption(sof::kernelLogOption, arguments->options);
    command.add("--out2csv", arguments->csv, "FILE", "Also write the table as CSV");
    command.add("--out2html", arguments->html, "FILE", "Also write the table as HTML");
    command.addOption(sof::skipOption, arguments->options);
    command.setExamples("  tickscope-cli sof mtrace.txt --kmsg dmesg.txt -s --out2csv mcps.csv");
}

} // namespace tickscope
