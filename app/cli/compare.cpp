#include "table/compare.h"
#include "base/errors.h"
#include "catalog/report.h"
#include "catalog/tables.h"
#include "cli/commands.h"
#include "cli/loading.h"
#include "cli/printing.h"
#include "export/tableformats.h"
#include "firmware/sof/records.h"
#include "io/output.h"
#include "symbols/symbols.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace tickscope {

namespace {

/// What the command line says of one side of the comparison alone.
struct SideArguments {
    std::string path;
    std::string from;
    std::string to;
    std::string kernelLog;
    std::vector<std::string> symbols;

    void declareOptions(Arguments& command, const std::string& prefix)
    {
        command.add(prefix + "-from", from, "T", "Start of that side's range; --from sets both");
        command.add(prefix + "-to", to, "T", "End of that side's range; --to sets both");
        command.add(prefix + "-kmsg", kernelLog, "FILE",
                    "The kernel log that names that side's SOF components; --kmsg sets both");
        command.add(prefix + "-symbols", symbols, "FILE", "The symbols of that side's build; --symbols sets both");
    }
};

struct CompareArguments : TraceArguments {
    SideArguments before;
    SideArguments after;
    std::string table;
    OutputArguments output;
};

struct Sides {
    TraceScope before;
    TraceScope after;
};

std::vector<PlacedTrace> loadSide(const CompareArguments& arguments, const SideArguments& side, Nanos offset)
{
    TraceArguments own{.files = {side.path},
                       .format = arguments.format,
                       .options = arguments.options,
                       .keepsSource = arguments.keepsSource};
    if (!side.kernelLog.empty())
        own.options.set(sof::kernelLogOption, side.kernelLog);

    if (!side.symbols.empty())
        own.options.set(symbolsOption, fmt::format("{}", fmt::join(side.symbols, "\n")));
    std::vector<PlacedTrace> traces = loadTraces(own);
    traces.front().offset = offset;
    protectInputs(traces, own.options, arguments.output.path);
    return traces;
}

TraceScope scopeOf(const CompareArguments& arguments, const SideArguments& side, const std::vector<PlacedTrace>& traces)
{
    const std::string& from = side.from.empty() ? arguments.from : side.from;
    const std::string& to = side.to.empty() ? arguments.to : side.to;
    return {traces, parseRange(from, to, traces)};
}

Sides loadSides(CompareArguments& arguments)
{
    const SideArguments& before = arguments.before;
    const SideArguments& after = arguments.after;
    arguments.files = {before.path, after.path};
    const std::vector<Nanos> offsets = arguments.parsedOffsets();

    Sides sides;
    sides.before = scopeOf(arguments, before, loadSide(arguments, before, offsets.front()));
    const bool isOneTrace =
        before.path == after.path && before.kernelLog == after.kernelLog && before.symbols == after.symbols;
    const auto laterTraces = isOneTrace ? sides.before.traces : loadSide(arguments, after, offsets.back());
    sides.after = scopeOf(arguments, after, laterTraces);
    return sides;
}

/// Without --table: the main table for CSV, which holds one, and else every summary that both sides have.
std::vector<const Analysis*> defaultAnalyses(const Sides& sides, OutputFormat format, const Options& options)
{
    auto chosen = reportedUnasked(comparableAnalyses(analyses(), sides.before, sides.after), options);
    // Every trace has the table of problems.
    if (chosen.size() <= 1)
        throw UsageError("the two traces have no table in common");
    if (format == OutputFormat::Csv)
        chosen.resize(1);
    return chosen;
}

Table compareSides(const Analysis& analysis, const Sides& sides, const Options& options, OutputFormat format)
{
    checkApplies(analysis, sides.after.traces);
    checkApplies(analysis, sides.before.traces);
    const auto [before, after] = computeBothSides(analysis, sides.before, sides.after, options, {});
    Table compared = format == OutputFormat::Text ? compareSideBySide(before, after) : compareTables(before, after);

    if (!analysis.followsRange && (sides.before.range || sides.after.range)) {
        if (!compared.note.empty())
            compared.note += ' ';
        compared.note += "This table is of the whole trace, whatever the range.";
    }
    return compared;
}

/// In an overview of all tables, each has only its first few rows and figures.
void writeChanges(const Table& table, bool isOverview, Output& output)
{
    constexpr std::size_t mostRowsInOverview = 12;
    constexpr std::size_t mostColumnsInOverview = 1 + 2 * columnsPerFigure;

    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < table.rowCount(); ++row) {
        if (isChange(table, row))
            rows.push_back(row);
    }

    const std::size_t count = rows.size();
    const std::string summary =
        count == 0 ? "no change" : fmt::format("{} of {} rows changed", count, table.rowCount());
    output.write(fmt::format("== {}: {} ==\n", table.name, summary));
    for (const std::string& remark : {table.note, table.caveat}) {
        if (!remark.empty())
            output.write(remark + '\n');
    }
    if (count == 0)
        return;

    std::size_t columnCount = table.columns.size();
    if (isOverview) {
        rows.resize(std::min(count, mostRowsInOverview));
        columnCount = std::min(columnCount, mostColumnsInOverview);
    }
    writeReadableText(table, rows, columnCount, output);
    if (rows.size() < count || columnCount < table.columns.size())
        output.write(fmt::format("... --table {} has all the rows and figures\n", table.name));
}

/// Each table is dropped once its few lines are made, as one can be as large as the traces.
void writeOverview(Analyses chosen, const Sides& sides, const Options& options, Output& output)
{
    std::map<const Analysis*, StringOutput> sections;
    const auto addSection = [&](const Analysis& analysis) {
        Table table = compareSides(analysis, sides, options, OutputFormat::Text);
        writeChanges(table, true, sections[&analysis]);
        return table;
    };

    const auto [changes, note] = findLargestChanges(analyses(), sides.before, sides.after, addSection);
    for (const Analysis* analysis : chosen) {
        if (!sections.contains(analysis))
            addSection(*analysis);
    }

    output.write("== the largest changes ==\n");
    for (const LargeChange& change : changes)
        output.write(fmt::format("{} ({})\n", change.sentence, change.table->name));
    if (changes.empty())
        output.write(fmt::format("{}\n", note));
    for (const Analysis* analysis : chosen)
        output.write('\n' + sections[analysis].text);
}

void writeTables(std::span<const Table> tables, const CompareArguments& arguments, Output& output)
{
    const OutputFormat format = arguments.output.format();
    if (format == OutputFormat::Csv)
        writeCsv(tables.front(), output);
    else if (format == OutputFormat::Json)
        writeJson(tables, !arguments.table.empty(), output);
    else
        writeChanges(tables.front(), false, output);
}

void printFirstNote(std::span<const Table> tables)
{
    const auto noted = std::ranges::find_if(tables, [](const Table& table) { return !table.note.empty(); });
    if (noted != tables.end())
        printMessage(noted->note);
}

int run(CompareArguments& arguments)
{
    const Analysis* named = tableAskedFor(arguments.table, arguments.options);
    if (named && named->isList)
        throw UsageError(
            fmt::format("'{}' lists single events, which no other run has; compare a summary", named->name));

    if (named) {
        arguments.table = named->name;
        arguments.keepsSource = named->readsFields;
    }

    const Sides sides = loadSides(arguments);
    const OutputFormat format = arguments.output.format();
    const auto chosen = named ? std::vector{named} : defaultAnalyses(sides, format, arguments.options);

    FileOutput output(arguments.output.path);
    std::vector<Table> tables;
    if (format == OutputFormat::Html) {
        // A page shows the later side's table alone if the earlier side lacks it.
        if (named)
            checkApplies(*named, sides.after.traces);
        ReportContent content{
            .scope = sides.after, .baseline = sides.before, .tables = chosen, .options = arguments.options};
        if (!named)
            content.tables.push_back(&findingsAnalysis);
        output.write(reportPage(content, {}));
    } else if (format == OutputFormat::Text && !named) {
        writeOverview(chosen, sides, arguments.options, output);
    } else {
        for (const Analysis* analysis : chosen)
            tables.push_back(compareSides(*analysis, sides, arguments.options, format));
        writeTables(tables, arguments, output);
    }
    output.commit();

    // Text has its notes in it.
    if (format != OutputFormat::Text)
        printFirstNote(tables);
    printProblems(sides.before.traces);
    if (arguments.before.path != arguments.after.path)
        printProblems(sides.after.traces);
    return Done;
}

} // namespace

void addCompareCommand(Arguments& program)
{
    const auto arguments = std::make_shared<CompareArguments>();
    Arguments command = program.addCommand("compare", "Print what changed between two traces, or two ranges of one",
                                           [arguments] { return run(*arguments); });
    command.add("BEFORE", arguments->before.path, "", "The earlier trace");
    command.require("BEFORE");
    command.add("AFTER", arguments->after.path, "", "The later trace; it may be the same file");
    command.require("AFTER");

    command.add("--table", arguments->table, "NAME",
                "One table. By default all the summaries, or for CSV the main one");
    arguments->output.declare(command);
    arguments->before.declareOptions(command, "--before");
    arguments->after.declareOptions(command, "--after");
    arguments->declareQuery(command);
    arguments->declareLoading(command);
    command.setExamples({"tickscope-cli compare old.dat new.dat --table irqs",
                         "tickscope-cli compare trace.dat trace.dat --before-to +1s --after-from +1s"});
}

} // namespace tickscope
