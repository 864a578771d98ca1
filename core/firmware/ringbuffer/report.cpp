#include "firmware/ringbuffer/report.h"

#include "analysis/calls/diagram.h"
#include "analysis/calls/functionstatistics.h"
#include "base/text.h"
#include "export/graphviz.h"
#include "firmware/ringbuffer/dumpline.h"
#include "table/statistics.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace tickscope {

namespace {

using Texts = std::vector<std::string>;

std::string indent(std::size_t depth)
{
    // Deeper levels are indented no further, or the report would grow with the square of the depth.
    constexpr std::size_t deepest = 500;
    return std::string(2 * std::min(depth, deepest), ' ');
}

/// The nanoseconds of a time are the microseconds of one that is a thousand times as long.
std::string hundredthsOfNanos(const Trace& trace, Wide ticks)
{
    return hundredthsOfMicros(trace, ticks * 1000);
}

void writeDump(const Trace& trace, std::uint32_t number, Output& output)
{
    if (number > 1)
        output.write("\n");
    output.write(fmt::format("Call Graph for Dump {}:\n", number));

    for (const Row& row : trace.rows) {
        if (!row.calls)
            continue;
        const auto batch = std::ranges::find(row.calls->batches(), number, &CallBatch::number);
        if (batch == row.calls->batches().end())
            continue;

        for (std::uint32_t index = batch->firstCall; index < batch->endCall; ++index) {
            const Call call = row.calls->call(index);
            const std::string name = printable(trace.names[call.name]);
            const std::string duration = hundredthsOfNanos(trace, call.duration);
            output.write(fmt::format("{}{} (duration: {} ns)\n", indent(call.depth), name, duration));
        }
    }
}

/// Writes a scenario as Python prints nested tuples. Each call is a pair of its name and the tuple of its callees, so
/// a call of b from a is (('a', (('b', ()),)),)
std::string shapeLine(const ScenarioSet& scenarioSet, std::span<const ScenarioNode> nodes)
{
    std::string text = "(";

    // How many calls each open tuple has so far. The first is the tuple of the roots.
    std::vector<std::size_t> callCounts{0};
    const auto closeTuple = [&] {
        // Python marks a tuple of one item with a comma.
        text += callCounts.back() == 1 ? ",)" : ")";
        callCounts.pop_back();

        const bool endsCallersPair = !callCounts.empty();
        if (endsCallersPair)
            text += ')';
    };

    for (const ScenarioNode& node : nodes) {
        while (callCounts.size() > node.depth + 1)
            closeTuple();

        if (callCounts.back() > 0)
            text += ", ";
        ++callCounts.back();
        text += fmt::format("('{}', (", printable(scenarioSet.nameOf(node)));
        callCounts.push_back(0);
    }

    while (!callCounts.empty())
        closeTuple();
    return text;
}

Wide spreadOf(const Summary& ticks)
{
    return ticks.count > 0 ? Wide(ticks.greatest) - ticks.least : 0;
}

void writeScenario(const ScenarioSet& scenarioSet, std::size_t scenario, Output& output)
{
    const auto nodes = scenarioSet.nodesOf(scenario);
    const std::string shape = shapeLine(scenarioSet, nodes);
    output.write(fmt::format("\nScenario {}:\n{}\nAggregated Runtime Statistics:\n", scenario + 1, shape));

    for (const ScenarioNode& node : nodes) {
        const std::string name = printable(scenarioSet.nameOf(node));
        const Summary& ticks = node.statistics.durations;
        const std::string average = hundredthsOfMicros(*scenarioSet.trace, ticks.total, ticks.count);
        const std::string spread = hundredthsOfMicros(*scenarioSet.trace, spreadOf(ticks));
        if (node.depth == 0)
            output.write(fmt::format("  [total avg: {} us, total spread: {} us]\n", average, spread));
        output.write(fmt::format("{}{} (avg: {} us, spread: {} us)\n", indent(node.depth + 1), name, average, spread));
    }
}

/// The first row is the headings.
std::vector<Texts> functionTable(const Query& query)
{
    const Trace& trace = query.trace;
    std::vector<Texts> rows{{"Function", "Avg (us)", "Min (us)", "Max (us)", "Spread (us)"}};
    for (const FunctionStatistics& function : findFunctions(query)) {
        const Summary& ticks = function.statistics.durations;
        rows.push_back({printable(function.name), hundredthsOfMicros(trace, ticks.total, ticks.count),
                        hundredthsOfMicros(trace, ticks.least), hundredthsOfMicros(trace, ticks.greatest),
                        hundredthsOfMicros(trace, spreadOf(ticks))});
    }

    return rows;
}

std::vector<std::size_t> columnWidths(const std::vector<Texts>& rows)
{
    std::vector<std::size_t> widths(rows.front().size());
    for (const Texts& row : rows) {
        for (std::size_t column = 0; column < widths.size(); ++column)
            widths[column] = std::max(widths[column], codePointCount(row[column]));
    }
    return widths;
}

std::string alignedLine(Texts cells, const std::vector<std::size_t>& widths)
{
    for (std::size_t column = 0; column < widths.size(); ++column)
        cells[column].append(widths[column] - codePointCount(cells[column]), ' ');
    return fmt::format("{}\n", fmt::join(cells, " | "));
}

std::string ruleLine(const std::vector<std::size_t>& widths)
{
    Texts dashes;
    for (const std::size_t width : widths)
        dashes.emplace_back(width, '-');
    return fmt::format("{}\n", fmt::join(dashes, "-+-"));
}

void writeFunctions(const Query& query, Output& output)
{
    const std::vector<Texts> rows = functionTable(query);
    const std::vector<std::size_t> widths = columnWidths(rows);

    output.write(alignedLine(rows.front(), widths));
    output.write(ruleLine(widths));
    for (const Texts& row : std::span(rows).subspan(1))
        output.write(alignedLine(row, widths));
}

void writeFirstDumps(const Trace& trace, std::size_t dumpCount, Output& output)
{
    // The script prints the calls of only this many dumps.
    constexpr std::size_t mostPrinted = 2;

    output.write(fmt::format("Parsed {} dumps.\n", dumpCount));
    for (std::uint32_t number = 1; number <= std::min(dumpCount, mostPrinted); ++number)
        writeDump(trace, number, output);
}

void writeScenarios(const ScenarioSet& scenarioSet, Output& output)
{
    const std::size_t count = scenarioSet.scenarios.size();
    output.write(fmt::format("\nUnique Scenarios Detected: {}\n", count));
    for (std::size_t scenario = 0; scenario < count; ++scenario)
        writeScenario(scenarioSet, scenario, output);

    for (std::size_t scenario = 0; scenario < count; ++scenario) {
        const auto rootCount = scenarioSet.scenarios[scenario].rootCount;
        output.write(fmt::format("Scenario {} has {} root nodes.\n", scenario + 1, rootCount));
    }
}

} // namespace

void writeScenarioReport(const Query& query, Output& output)
{
    const ScenarioSetPointer scenarioSet = findScenarios(query);
    if (const auto* records = query.trace.records<ringbuffer::Records>())
        writeFirstDumps(query.trace, records->dumps, output);
    writeScenarios(*scenarioSet, output);
    writeFunctions(query, output);
}

std::string scenarioGraph(const Query& query)
{
    const ScenarioSetPointer scenarioSet = findScenarios(query);
    std::vector<Diagram> diagrams;
    for (std::size_t scenario = 0; scenario < scenarioSet->scenarios.size(); ++scenario)
        diagrams.push_back(makeDiagram(*scenarioSet, scenario));
    return graphvizSource(diagrams, functionTable(query));
}

} // namespace tickscope
