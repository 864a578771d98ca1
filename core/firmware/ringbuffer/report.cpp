#include "firmware/ringbuffer/report.h"

#include "base/text.h"
#include "export/diagram.h"
#include "firmware/ringbuffer/dumpline.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace tickscope {

namespace {

/// Deeper levels are indented no further, or the report would grow with the square of the depth.
std::string indent(std::size_t depth)
{
    constexpr std::size_t deepest = 500;
    return std::string(2 * std::min(depth, deepest), ' ');
}

void writeDump(const Trace& trace, std::uint32_t number, Output& output)
{
    output.write(fmt::format("{}Call Graph for Dump {}:\n", number > 1 ? "\n" : "", number));
    for (const Row& row : trace.rows) {
        if (!row.calls)
            continue;
        const auto batch = std::ranges::find(row.calls->batches(), number, &CallBatch::number);
        if (batch == row.calls->batches().end())
            continue;
        for (std::uint32_t index = batch->firstCall; index < batch->endCall; ++index) {
            const Call& call = row.calls->calls()[index];
            output.write(fmt::format("{}{} (duration: {} ns)\n", indent(call.depth), printable(trace.names[call.name]),
                                     hundredthsOfMicros(trace, Wide(call.duration) * 1000)));
        }
    }
}

/// As Python prints nested tuples: (('a', (('b', ()),)),)
std::string shapeLine(const ScenarioSet& scenarioSet, std::span<const ScenarioNode> nodes)
{
    std::string text = "(";
    std::vector<std::size_t> itemCounts{0};
    const auto closeTo = [&](std::size_t lists) {
        for (; itemCounts.size() > lists; itemCounts.pop_back())
            text.append(itemCounts.back() == 1 ? ",)" : ")").append(itemCounts.size() > 1 ? ")" : "");
    };

    for (const ScenarioNode& node : nodes) {
        closeTo(node.depth + 1);
        text += fmt::format("{}('{}', (", itemCounts.back()++ > 0 ? ", " : "", printable(scenarioSet.nameOf(node)));
        itemCounts.push_back(0);
    }

    closeTo(0);
    return text;
}

Wide spreadOf(const Summary& ticks)
{
    return ticks.count > 0 ? Wide(ticks.greatest) - ticks.least : 0;
}

void writeScenario(const ScenarioSet& scenarioSet, std::size_t scenario, Output& output)
{
    output.write(fmt::format("\nScenario {}:\n{}\nAggregated Runtime Statistics:\n", scenario + 1,
                             shapeLine(scenarioSet, scenarioSet.nodesOf(scenario))));
    for (const ScenarioNode& node : scenarioSet.nodesOf(scenario)) {
        const Summary& ticks = node.statistics.durations;
        const std::string average = hundredthsOfMicros(*scenarioSet.trace, ticks.total, ticks.count);
        const std::string spread = hundredthsOfMicros(*scenarioSet.trace, spreadOf(ticks));
        if (node.depth == 0)
            output.write(fmt::format("  [total avg: {} us, total spread: {} us]\n", average, spread));
        output.write(fmt::format("{}{} (avg: {} us, spread: {} us)\n", indent(node.depth + 1),
                                 printable(scenarioSet.nameOf(node)), average, spread));
    }
}

std::vector<std::vector<std::string>> functionTable(const Query& query)
{
    std::vector<std::vector<std::string>> rows{{"Function", "Avg (us)", "Min (us)", "Max (us)", "Spread (us)"}};
    for (const FunctionStatistics& function : findFunctions(query)) {
        const Summary& ticks = function.statistics.durations;
        const Trace& trace = query.trace;
        rows.push_back({printable(function.name), hundredthsOfMicros(trace, ticks.total, ticks.count),
                        hundredthsOfMicros(trace, ticks.least), hundredthsOfMicros(trace, ticks.greatest),
                        hundredthsOfMicros(trace, spreadOf(ticks))});
    }

    return rows;
}

void writeFunctions(const Query& query, Output& output)
{
    const auto rows = functionTable(query);
    std::vector<std::size_t> widths(rows.front().size());
    for (const auto& row : rows)
        std::ranges::transform(row, widths, widths.begin(), [](const std::string& cell, std::size_t width) {
            return std::max(width, codePointCount(cell));
        });
    for (const auto& row : rows) {
        std::vector<std::string> cells;
        std::vector<std::string> rule;
        for (std::size_t column = 0; column < widths.size(); ++column) {
            cells.push_back(row[column] + std::string(widths[column] - codePointCount(row[column]), ' '));
            rule.emplace_back(widths[column], '-');
        }

        output.write(fmt::format("{}\n", fmt::join(cells, " | ")));
        if (&row == rows.data())
            output.write(fmt::format("{}\n", fmt::join(rule, "-+-")));
    }
}

} // namespace

void writeScenarioReport(const Query& query, Output& output)
{
    const ScenarioSetPointer scenarioSet = findScenarios(query);
    if (const auto* records = query.trace.records<ringbuffer::Records>()) {
        output.write(fmt::format("Parsed {} dumps.\n", records->dumps));
        for (std::uint32_t number = 1; number <= std::min<std::size_t>(2, records->dumps); ++number)
            writeDump(query.trace, number, output);
    }

    output.write(fmt::format("\nUnique Scenarios Detected: {}\n", scenarioSet->scenarios.size()));
    for (std::size_t scenario = 0; scenario < scenarioSet->scenarios.size(); ++scenario)
        writeScenario(*scenarioSet, scenario, output);
    for (std::size_t scenario = 0; scenario < scenarioSet->scenarios.size(); ++scenario)
        output.write(
            fmt::format("Scenario {} has {} root nodes.\n", scenario + 1, scenarioSet->scenarios[scenario].rootCount));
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
