#include "table/compare.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/loading.h"
#include "export/htmlreport.h"
#include "export/tableformats.h"
#include "firmware/sof/records.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace tickscope {

namespace {

struct CompareArguments : TraceArguments {
    /// Of the two sides.
    std::array<std::string, 2> paths;
    std::array<std::string, 2> froms;
    std::array<std::string, 2> tos;
    std::array<std::string, 2> kernelLogs;
    std::string table;
    std::string outputFormat;
    std::string output = "-";
};

std::array<TraceScope, 2> loadSides(CompareArguments& arguments)
{
    arguments.files = {arguments.paths[0], arguments.paths[1]};
    const std::vector<Nanos> offsets = arguments.parsedOffsets();
    const bool isOneTrace =
        arguments.paths[0] == arguments.paths[1] && arguments.kernelLogs[0] == arguments.kernelLogs[1];

    std::array<TraceScope, 2> sides;
    for (std::size_t index = 0; index < 2; ++index) {
        TraceArguments own{.files = {arguments.paths[index]}, .format = arguments.format, .options = arguments.options};
        if (!arguments.kernelLogs[index].empty())
            own.options.set(sof::kernelLogOption, arguments.kernelLogs[index]);
        TraceScope& side = sides[index];
        if (index == 1 && isOneTrace) {
            side.traces = sides[0].traces;
        } else {
            side.traces = loadTraces(own);
            side.traces.front().offset = offsets[index];
        }
        protectInputs(side.traces, own.options, arguments.output);
        side.range = parseRange(arguments.froms[index].empty() ? arguments.from : arguments.froms[index],
                                arguments.tos[index].empty() ? arguments.to : arguments.tos[index], side.traces);
    }

    return sides;
}

void writeChanges(const Table& table, std::size_t mostRows, Output& output)
{
    std::vector<Cells> changes;
    for (std::size_t row = 0; row < table.rowCount; ++row) {
        if (Cells cells = table.row(row); isChange(cells))
            changes.push_back(std::move(cells));
    }

    const std::size_t count = changes.size();
    changes.resize(std::min(count, mostRows));
    Table shown = table;
    shown.setRows(std::move(changes));
    output.write(
        fmt::format("== {}: {} ==\n", table.name,
                    count == 0 ? "no change" : fmt::format("{} of {} figures changed", count, table.rowCount)));
    for (const std::string& remark : {table.note, table.caveat})
        output.write(remark.empty() ? "" : remark + '\n');
    if (count > 0)
        writeText(shown, output);
    if (count > mostRows)
        output.write(
            fmt::format("... and {} smaller changes; --table {} lists them all\n", count - mostRows, table.name));
}

int run(CompareArguments& arguments)
{
    constexpr std::size_t mostRowsInOverview = 12;
    arguments.outputFormat = outputFormatFor(arguments.outputFormat, arguments.output);
    const Analysis* named = arguments.table.empty() ? nullptr : &analysisNamed(arguments.table);
    if (named && named->isList)
        throw UsageError(
            fmt::format("'{}' lists single events, which no other run has; compare a summary", named->name));
    const auto sides = loadSides(arguments);
    const auto& [before, after] = sides;
    auto chosen = named ? std::vector{named} : comparableAnalyses(before, after);
    // Every trace has the table of problems.
    if (!named && chosen.size() <= 1)
        throw UsageError("the two traces have no table in common");
    if (arguments.outputFormat == "csv")
        chosen.resize(1);

    FileOutput output(arguments.output);
    std::vector<Table> tables;
    if (arguments.outputFormat == "html")
        output.write(htmlReport(after, &before, std::exchange(chosen, {}), arguments.options, {}, {}));
    for (const Analysis* analysis : chosen) {
        const auto tableOf = [&](const TraceScope& side) {
            return computeTable(*analysis, side.traces, side.range, arguments.options, {});
        };
        tables.push_back(compareTables(tableOf(before), tableOf(after)));
        if (std::string& note = tables.back().note; !analysis->followsRange && (before.range || after.range))
            note += (note.empty() ? "" : " ") + std::string("This table is of the whole trace, whatever the range.");
    }

    if (arguments.outputFormat == "json")
        writeJson(tables, named != nullptr, output);
    for (const Table& table : tables) {
        if (arguments.outputFormat == "csv")
            writeCsv(table, output);
        if (arguments.outputFormat != "text")
            continue;
        output.write(&table == tables.data() ? "" : "\n");
        writeChanges(table, named ? table.rowCount : mostRowsInOverview, output);
    }

    output.commit();
    if (const auto noted = std::ranges::find_if(tables, [](const Table& table) { return !table.note.empty(); });
        noted != tables.end() && arguments.outputFormat != "text")
        printMessage(noted->note);
    printProblems(before.traces);
    if (arguments.paths[0] != arguments.paths[1])
        printProblems(after.traces);
    return Done;
}

} // namespace

void addCompareCommand(Arguments& program)
{
    const auto arguments = std::make_shared<CompareArguments>();
    Arguments command = program.addCommand("compare", "Print what changed between two traces, or two ranges of one",
                                           [arguments] { return run(*arguments); });
    command.add("BEFORE", arguments->paths[0], "", "The earlier trace", true);
    command.add("AFTER", arguments->paths[1], "", "The later trace; it may be the same file", true);
    command.add("--table", arguments->table, "NAME",
                "One table. By default all the summaries, or for CSV the main one");
    command.addChoice("--format", arguments->outputFormat, {"text", "csv", "json", "html"},
                      "Output format (default: by the extension of -o, or else text)");
    command.add("-o,--output", arguments->output, "OUT", "Write to this file, whole or not at all");
    for (std::size_t index = 0; index < 2; ++index) {
        const std::string side = index == 0 ? "before" : "after";
        command.add("--" + side + "-from", arguments->froms[index], "T",
                    "Start of that side's range; --from sets both");
        command.add("--" + side + "-to", arguments->tos[index], "T", "End of that side's range; --to sets both");
        command.add("--" + side + "-kmsg", arguments->kernelLogs[index], "FILE",
                    "The kernel log that names that side's SOF components; --kmsg sets both");
    }

    arguments->declareQuery(command);
    arguments->declareLoading(command);
    command.setExamples("  tickscope-cli compare old.dat new.dat --table irqs\n  tickscope-cli compare trace.dat "
                        "trace.dat --before-to +1s --after-from +1s");
}

} // namespace tickscope
