#include "analysis/calls/scenarioset.h"
#include "base/hash.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

namespace {

void append(Cells& cells, const Cells& more)
{
    cells.insert(cells.end(), more.begin(), more.end());
}

const std::vector<TableColumn> durationColumns{{"avg_us", Unit::Duration, Role::Mean},
                                               {"min_us", Unit::Duration, Role::Least},
                                               {"max_us", Unit::Duration, Role::Greatest},
                                               {"spread_us", Unit::Duration, Role::Unmergeable}};

const std::vector<TableColumn> scenarioColumns =
    joined(joined({{"scenario", Unit::Id, Role::Key},
                   {"appearances", Unit::Count, Role::Sum},
                   {"roots", Unit::Count},
                   {"nodes", Unit::Count},
                   {"first_dump", Unit::Id}},
                  durationColumns),
           {{"share_pct", Unit::Percent, Role::Sum}, {"rare"}, {"shape", Unit::Text, Role::Key}});

const std::vector<TableColumn> treeColumns =
    joined(joined({{"scenario", Unit::Id, Role::Key},
                   {"node", Unit::Id, Role::Key},
                   {"parent", Unit::Id},
                   {"depth", Unit::Id},
                   {"function", Unit::Text, Role::Key},
                   {"calls", Unit::Count, Role::Sum}},
                  durationColumns),
           {{"self_us", Unit::Duration, Role::Mean}, {"hidden_us", Unit::Duration, Role::Mean}});

const std::vector<TableColumn> functionColumns =
    joined(joined({{"function", Unit::Text, Role::Key},
                   {"calls", Unit::Count, Role::Sum},
                   {"total_us", Unit::Duration, Role::Sum}},
                  durationColumns),
           {{"self_us", Unit::Duration, Role::Sum}, {"hidden_us", Unit::Duration, Role::Sum}});

const std::vector<TableColumn> occurrenceColumns{{"scenario", Unit::Id, Role::Key},
                                                 {"start_s", Unit::Timestamp},
                                                 {"duration_us", Unit::Duration, Role::Greatest},
                                                 {"thread", Unit::Text, Role::Key}};

/// These come last, where the trace counts cycles: they hold whatever the clock's real rate is.
const std::vector<TableColumn> cycleColumns{{"avg_cycles", Unit::Count, Role::Mean},
                                            {"min_cycles", Unit::Count, Role::Least},
                                            {"max_cycles", Unit::Count, Role::Greatest}};
const std::vector<TableColumn> functionCycleColumns = joined(cycleColumns, {{"total_cycles", Unit::Count, Role::Sum}});
const std::vector<TableColumn> occurrenceCycleColumns{{"duration_cycles", Unit::Count, Role::Greatest}};

std::vector<TableColumn> columnsFor(const Trace& trace, const std::vector<TableColumn>& columns,
                                    const std::vector<TableColumn>& ofCycles)
{
    return trace.cycleClock ? joined(columns, ofCycles) : columns;
}

void appendCycles(Cells& cells, const Trace& trace, const Summary& ticks)
{
    if (trace.cycleClock)
        append(cells, {ticks.mean(), ticks.minimum(), ticks.maximum()});
}

/// Has the window show the average in cycles beside the average time.
void leadWithCycles(Table& table)
{
    const auto cycles = table.findColumn("avg_cycles");
    const std::size_t time = table.findColumn("avg_us").value_or(0);
    if (!cycles)
        return;
    if (table.leadingColumns.empty()) {
        table.leadingColumns.resize(time + 1);
        std::iota(table.leadingColumns.begin(), table.leadingColumns.end(), 0);
    }
    table.leadingColumns.insert(std::ranges::find(table.leadingColumns, time) + 1, *cycles);
}

std::string remarkOn(const Query& query, bool isEmpty)
{
    if (isEmpty && !query.options.text(rootOption).empty())
        return fmt::format("No complete call named '{}' begins in the range.", query.options.text(rootOption));
    return query.trace.callTicksPerSecond ? "" : "The trace has no durations, so only the shapes are known.";
}

Link linkTo(const ScenarioSet& scenarioSet, std::size_t occurrence, std::optional<std::uint32_t> node = std::nullopt)
{
    const Location location = scenarioSet.locationOf(scenarioSet.occurrences[occurrence]);
    return {.row = location.row,
            .range = location.range,
            .position = CallPosition{scenarioSet.scenarios[scenarioSet.scenarioOf[occurrence]].shape, node}};
}

Table computeScenarios(const Query& query)
{
    const ScenarioSetPointer scenarioSet = findScenarios(query);
    Table table{.columns = columnsFor(query.trace, scenarioColumns, cycleColumns),
                .note = remarkOn(query, scenarioSet->scenarios.empty()),
                .weight = 1};
    const auto& items = table.setItems(scenarioSet->inOrder(), [scenarioSet](std::uint32_t index) {
        const Scenario& scenario = scenarioSet->scenarios[index];
        Cells cells{integerCell(scenario.number), scenario.appearances, integerCell(scenario.rootCount),
                    integerCell(scenario.nodeCount), integerCell(scenarioSet->numberOf(scenario.firstOccurrence))};
        append(cells, durationCells(*scenarioSet->trace, scenario.spans));
        append(cells, {percentOf(scenario.appearances, std::ssize(scenarioSet->occurrences)),
                       scenario.isRare ? "rare" : "", scenarioSet->shapeText(index)});
        appendCycles(cells, *scenarioSet->trace, scenario.spans);
        return cells;
    });

    table.isMarked = [](const Cells& cells) { return cells[10] == Cell("rare"); };
    table.identity = [scenarioSet, &items](std::size_t row) { return scenarioSet->shapeText(items[row]); };
    table.leadingColumns = {0, 1, 5, 6, 7, 8, 11, 10};
    leadWithCycles(table);
    table.link = [scenarioSet, &items](std::size_t row) {
        return linkTo(*scenarioSet, scenarioSet->scenarios[items[row]].slowestOccurrence);
    };
    table.distribution = [scenarioSet, &items](std::size_t row, const Progress& progress) {
        return scenarioSet->durationsOf({scenarioSet->scenarios[items[row]].shape}, progress);
    };
    return table;
}

/// "a > b > c". A long path keeps its end, after the hash of the whole.
std::string pathText(const ScenarioSet& scenarioSet, std::span<const ScenarioNode> nodes, std::uint32_t node,
                     std::uint64_t hash)
{
    constexpr int mostNames = 12;
    std::string text(scenarioSet.nameOf(nodes[node]));
    int names = 1;
    for (auto above = nodes[node].parent; above; above = nodes[*above].parent) {
        if (++names > mostNames)
            return fmt::format("{:016x} ... > {}", hash, text);
        text = fmt::format("{} > {}", scenarioSet.nameOf(nodes[*above]), text);
    }

    return text;
}

Table computeCallTrees(const Query& query)
{
    struct Place {
        std::uint32_t scenario;
        std::uint32_t node;
        std::uint64_t pathHash;
    };

    const ScenarioSetPointer scenarioSet = findScenarios(query);
    std::vector<Place> places;
    for (const std::uint32_t scenario : scenarioSet->inOrder()) {
        const std::size_t first = places.size();
        for (const ScenarioNode& node : scenarioSet->nodesOf(scenario))
            places.push_back({scenario, std::uint32_t(places.size() - first),
                              mixHash(node.parent ? places[first + *node.parent].pathHash : 0,
                                      scenarioSet->functions.hash(node.function))});
    }

    Table table{.columns = columnsFor(query.trace, treeColumns, cycleColumns),
                .note = remarkOn(query, places.empty()),
                .tree = TreeHint{3, 4},
                .weight = 5};
    const auto& items = table.setItems(std::move(places), [scenarioSet](const Place& place) {
        const ScenarioNode& node = scenarioSet->nodesOf(place.scenario)[place.node];
        const CallStatistics& calls = node.statistics;
        const Trace& trace = *scenarioSet->trace;
        Cells cells{integerCell(scenarioSet->scenarios[place.scenario].number),
                    integerCell(place.node),
                    node.parent ? integerCell(*node.parent) : Cell(),
                    integerCell(node.depth),
                    textCell(scenarioSet->nameOf(node)),
                    calls.durations.count};
        append(cells, durationCells(trace, calls.durations));
        append(cells, {meanCell(trace, calls.selfTotal, calls.selfCount),
                       meanCell(trace, calls.hiddenTotal, calls.durations.count)});
        appendCycles(cells, trace, calls.durations);
        return cells;
    });
    leadWithCycles(table);
    table.identity = [scenarioSet, &items](std::size_t row) {
        return pathText(*scenarioSet, scenarioSet->nodesOf(items[row].scenario), items[row].node, items[row].pathHash);
    };
    table.link = [scenarioSet, &items](std::size_t row) {
        return linkTo(*scenarioSet, scenarioSet->scenarios[items[row].scenario].slowestOccurrence, items[row].node);
    };
    table.distribution = [scenarioSet, &items](std::size_t row, const Progress& progress) {
        return scenarioSet->durationsOf({scenarioSet->scenarios[items[row].scenario].shape, items[row].node}, progress);
    };
    return table;
}

Table computeFunctions(const Query& query)
{
    const Trace& trace = query.trace;
    Table table{.columns = columnsFor(trace, functionColumns, functionCycleColumns), .weight = 1};
    const auto& items = table.setItems(findFunctions(query), [&trace](const FunctionStatistics& function) {
        const CallStatistics& calls = function.statistics;
        Cells cells{function.name, calls.durations.count, meanCell(trace, calls.durations.total, 1)};
        append(cells, durationCells(trace, calls.durations));
        append(cells, {calls.selfCount > 0 ? meanCell(trace, calls.selfTotal, 1) : Cell(),
                       meanCell(trace, calls.hiddenTotal, 1)});
        appendCycles(cells, trace, calls.durations);
        if (trace.cycleClock)
            cells.emplace_back(saturate(calls.durations.total));
        return cells;
    });
    leadWithCycles(table);
    table.note = remarkOn(query, items.empty());
    table.link = [&items](std::size_t row) {
        return Link{items[row].longest.row, items[row].longest.range, items[row].longest.depth};
    };
    table.distribution = [&trace, &items, range = query.range, options = query.options](std::size_t row,
                                                                                        const Progress& progress) {
        return durationsOfFunction({trace, range, options, progress}, items[row]);
    };
    return table;
}

Table computeOccurrences(const Query& query)
{
    const ScenarioSetPointer scenarioSet = findScenarios(query);
    Table table{.columns = columnsFor(query.trace, occurrenceColumns, occurrenceCycleColumns),
                .rowCount = scenarioSet->occurrences.size(),
                .note = remarkOn(query, scenarioSet->occurrences.empty())};
    table.row = [scenarioSet](std::size_t row) {
        const Forest& forest = scenarioSet->occurrences[row];
        const Trace& trace = *scenarioSet->trace;
        const auto span = scenarioSet->spanOf(forest);
        Cells cells{integerCell(scenarioSet->scenarios[scenarioSet->scenarioOf[row]].number), forest.start,
                    span ? meanCell(trace, *span, 1) : Cell(), trace.rows[forest.row].title()};
        if (trace.cycleClock)
            cells.emplace_back();
        if (trace.cycleClock && span)
            cells.back() = *span;
        return cells;
    };

    table.link = [scenarioSet](std::size_t row) { return linkTo(*scenarioSet, row); };
    return table;
}

Analysis callAnalysis(std::string_view name, std::string_view title, std::string_view help,
                      Table (*compute)(const Query&), std::vector<TableColumn> columns, bool isList = false)
{
    return {.name = name,
            .title = title,
            .panel = "Scenarios",
            .help = help,
            .appliesTo = [](const Trace&) { return true; },
            .hasData =
                [](const Trace& trace) {
                    return std::ranges::any_of(trace.rows, [](const Row& row) { return row.calls != nullptr; });
                },
            .compute = compute,
            .columns = std::move(columns),
            .options = {&rootOption, &depthOption, &hideOption, &foldRepeatsOption, &ignoreNumbersOption},
            .hint = "The trace has no calls: use the function_graph tracer, or write B|pid|name and E to trace_marker.",
            .isList = isList};
}

} // namespace

extern const Analysis scenariosAnalysis = callAnalysis("scenarios", "Scenarios", "each shape of call tree that occurs",
                                                       computeScenarios, joined(scenarioColumns, cycleColumns));
extern const Analysis calltreeAnalysis = callAnalysis("calltree", "All call trees", "each node of each scenario",
                                                      computeCallTrees, joined(treeColumns, cycleColumns));
extern const Analysis functionsAnalysis =
    callAnalysis("functions", "Functions", "each function's calls, wherever they are", computeFunctions,
                 joined(functionColumns, functionCycleColumns));
extern const Analysis occurrencesAnalysis =
    callAnalysis("occurrences", "Occurrences", "each occurrence of a scenario", computeOccurrences,
                 joined(occurrenceColumns, occurrenceCycleColumns), true);

} // namespace tickscope
