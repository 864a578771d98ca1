#include "analysis/calls/scenarios.h"

#include "analysis/calls/fingerprint.h"
#include "analysis/calls/functionstatistics.h"
#include "analysis/calls/scenarioset.h"
#include "base/text.h"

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

constexpr TablePanel panel{
    .id = "Scenarios", .title = "Scenarios", .leadsFor = [](const Trace& trace) { return trace.isOfDumps; }};

namespace column {
const TableColumn scenario{
    "scenario", {"Scenario", "The number of the shape of calls, by its first appearance"}, Unit::Id, Role::Key};
const TableColumn appearances{.name = "appearances",
                              .words = {"Runs", "How often this shape occurs"},
                              .unit = Unit::Count,
                              .role = Role::Sum,
                              .weighsMeans = true};
const TableColumn calls{.name = "calls",
                        .words = {"Calls", "Its complete calls"},
                        .unit = Unit::Count,
                        .role = Role::Sum,
                        .weighsMeans = true};
const TableColumn average{"avg_us", {"Average", "The mean duration"}, Unit::Duration, Role::Mean};
const TableColumn shortest{"min_us", {"Shortest", "The shortest duration"}, Unit::Duration, Role::Least};
const TableColumn longest{"max_us", {"Longest", "The longest duration"}, Unit::Duration, Role::Greatest};
const TableColumn spread{
    "spread_us", {"Spread", "The longest duration, less the shortest"}, Unit::Duration, Role::Unmergeable};
const TableColumn rare{"rare", {"Rare", "Whether another shape with its root is far commoner"}};
const TableColumn shape{"shape", {"Shape", "Its tree of calls, with callees in brackets"}, Unit::Text, Role::Key};
const TableColumn depth{"depth", {"Depth", "How many callers are above it"}, Unit::Id};
const TableColumn function{"function", {"Function", "The name of the call"}, Unit::Text, Role::Key};

TableColumn ofCycles(std::string name, const std::string& title, Role role)
{
    return {.name = std::move(name),
            .words = {title + " (cycles)", "In the clock's cycles, which hold at any rate"},
            .unit = Unit::Count,
            .role = role,
            .countsCycles = true};
}

const TableColumn averageCycles = ofCycles("avg_cycles", "Average", Role::Mean);
} // namespace column

const TableColumns scenarioColumns{
    column::scenario,
    column::appearances,
    {"roots", {"Roots", "Its outermost calls"}, Unit::Count},
    {"nodes", {"Nodes", "The calls in its tree"}, Unit::Count},
    {"first_dump", {"First run", "The number of its first occurrence"}, Unit::Id},
    column::average,
    column::shortest,
    column::longest,
    column::spread,
    {"share_pct", {"Share of runs", "Its runs, as a share of all occurrences"}, Unit::Percent, Role::Sum},
    column::rare,
    column::shape,
    medianColumn,
    percentile99Column};

const TableColumns treeColumns{
    column::scenario,
    {"node", {"Node", "Its place in the tree, from 0"}, Unit::Id, Role::Key},
    {"parent", {"Parent", "Its caller's node"}, Unit::Id},
    column::depth,
    column::function,
    column::calls,
    column::average,
    column::shortest,
    column::longest,
    column::spread,
    {"self_us", {"Own time", "The duration, less that of all its callees"}, Unit::Duration, Role::Mean},
    {"hidden_us", {"Hidden", "The time in calls that Hide or Depth leave out"}, Unit::Duration, Role::Mean},
    medianColumn,
    percentile99Column};

const TableColumns functionColumns{
    column::function,
    column::calls,
    {.name = "total_us",
     .words = {"Total time", "The sum of its durations, recursive calls included"},
     .unit = Unit::Duration,
     .role = Role::Sum,
     .isHeadline = true},
    column::average,
    column::shortest,
    column::longest,
    column::spread,
    {"self_us", {"Own time", "The duration, less that of all its callees"}, Unit::Duration, Role::Sum},
    {"hidden_us", {"Hidden", "The time in calls that Hide or Depth leave out"}, Unit::Duration, Role::Sum},
    medianColumn,
    percentile99Column};

const TableColumns occurrenceColumns{
    column::scenario,
    {"start_s", {"Start", "When the occurrence begins"}, Unit::Timestamp},
    {"duration_us", {"Duration", "How long the occurrence took"}, Unit::Duration, Role::Greatest},
    {"thread", {"Thread", "The row that it is on"}, Unit::Text, Role::Key}};

/// These come last, where the trace counts cycles: they hold whatever the clock's real rate is.
const TableColumns cycleColumns{column::averageCycles, column::ofCycles("min_cycles", "Shortest", Role::Least),
                                column::ofCycles("max_cycles", "Longest", Role::Greatest)};
const TableColumns functionCycleColumns = joined(cycleColumns, {column::ofCycles("total_cycles", "Total", Role::Sum)});
const TableColumns occurrenceCycleColumns{column::ofCycles("duration_cycles", "Duration", Role::Greatest)};

TableColumns columnsFor(const Trace& trace, const TableColumns& columns, const TableColumns& ofCycles)
{
    return trace.cycleClock ? joined(columns, ofCycles) : columns;
}

void appendCycles(Cells& cells, const Trace& trace, const Summary& ticks)
{
    if (trace.cycleClock)
        append(cells, {ticks.mean(), ticks.minimum(), ticks.maximum()});
}

/// Has the window show the average in cycles beside the average time, and the columns before that as they are.
void leadWithCycles(Table& table)
{
    if (!table.find(column::averageCycles))
        return;
    const auto afterAverage = table.columns.begin() + std::ptrdiff_t(table.indexOf(column::average) + 1);
    table.leadWith(joined({table.columns.begin(), afterAverage}, {column::averageCycles}));
}

/// The innermost call that the range lies within, with the outermost around it.
struct EnclosingCalls {
    Call innermost;
    TimeRange outermost;
};

std::optional<EnclosingCalls> findEnclosingCalls(const Query& query)
{
    for (const Row& row : query.trace.rows) {
        std::optional<EnclosingCalls> found;
        for (std::size_t depth = 0; row.calls && depth < row.calls->lanes().size(); ++depth) {
            const auto span = row.calls->lanes()[depth].at(query.range.middle());
            if (!span || span->start >= query.range.begin || span->end < query.range.end)
                break;
            const Call call = row.calls->call(CallSpan::from(*span).call);
            found = {call, found ? found->outermost : span->range()};
        }
        if (!found)
            continue;

        // A dump counts as a whole, by its own start.
        for (const CallBatch& batch : row.calls->batches()) {
            if (batch.range.contains(query.range.middle()))
                found->outermost = batch.range;
        }
        return found;
    }
    return std::nullopt;
}

/// The names of an outermost call that is open at the trace's end, such as a firmware's main, and of its last callee.
std::optional<std::pair<std::string_view, std::string_view>> findEndlessCall(const Query& query)
{
    const Trace& trace = query.trace;
    for (const Row& row : trace.rows) {
        if (!row.calls || row.calls->lanes().size() < 2 || row.calls->lanes()[1].empty())
            continue;
        const Call outermost = row.calls->call(CallSpan::from(row.calls->lanes()[0].all().back()).call);
        const CallSpan callee = CallSpan::from(row.calls->lanes()[1].all().back());
        if (!outermost.complete && outermost.start <= callee.start
            && query.range.touches({outermost.start, outermost.end}))
            return std::pair(trace.names[outermost.name], trace.names[callee.name]);
    }
    return std::nullopt;
}

/// Says why the table is empty or lacks times, and offers the range that would fill it.
void addNote(Table& table, const Query& query)
{
    const Trace& trace = query.trace;
    const std::string_view root = query.options.text(rootOption);
    const auto enclosing = table.rowCount() == 0 ? findEnclosingCalls(query) : std::nullopt;

    if (table.rowCount() == 0 && !root.empty()) {
        table.note = fmt::format("No complete call named '{}' begins in the range.", root);
    } else if (enclosing) {
        const Call& call = enclosing->innermost;
        const bool isTimed = call.complete && trace.callTicksPerSecond;
        const std::string length = isTimed ? ", which took " + trace.describeCallTime(call.duration) : "";
        table.note = fmt::format("The range lies inside {}{}. This table counts only what begins in the range.",
                                 excerpt(trace.names[call.name]), length);
        table.wider = {enclosing->outermost, "the whole call"};
    } else if (const auto endless = table.rowCount() == 0 ? findEndlessCall(query) : std::nullopt) {
        table.note =
            fmt::format("{} never returns, so it is no occurrence. Give a function within it as the root (--root {}).",
                        excerpt(endless->first), shellWord(excerpt(endless->second)));
    } else if (!trace.callTicksPerSecond) {
        table.note = "The trace has no durations, so only the shapes are known.";
    }
}

Link linkTo(const ScenarioSet& scenarioSet, std::size_t occurrence, std::optional<std::uint32_t> node = std::nullopt)
{
    const Location location = scenarioSet.locationOf(scenarioSet.occurrences[occurrence]);
    return {.row = location.row,
            .range = location.range,
            .position = CallPosition{scenarioSet.scenarios[scenarioSet.scenarioOf[occurrence]].shape, node}};
}

class ScenarioRows : public ItemRows<std::uint32_t> {
public:
    ScenarioRows(const ScenarioSetPointer& set, const Progress& progress)
        : ItemRows(set->inOrder())
        , m_set(set)
        , m_percentiles(set->scenarioPercentiles(progress))
    {
    }

    Cells cells(std::size_t row) const override
    {
        const Trace& trace = *m_set->trace;
        const Scenario& scenario = scenarioOf(row);
        const std::size_t firstDump = m_set->numberOf(scenario.firstOccurrence);
        const Cell share = percentOf(scenario.appearances, std::ssize(m_set->occurrences));

        Cells cells{integerCell(scenario.number), scenario.appearances, integerCell(scenario.rootCount),
                    integerCell(scenario.nodeCount), integerCell(firstDump)};
        append(cells, durationCells(trace, scenario.spans));
        append(cells, {share, scenario.isRare ? "rare" : "", m_set->shapeText(item(row))});
        append(cells, percentileCells(trace, m_percentiles[item(row)]));
        appendCycles(cells, trace, scenario.spans);
        return cells;
    }

    Link link(std::size_t row) const override { return linkTo(*m_set, scenarioOf(row).slowestOccurrence); }
    bool isMarked(std::size_t row) const override { return scenarioOf(row).isRare; }
    bool hasIdentities() const override { return true; }
    std::string identity(std::size_t row) const override { return m_set->shapeText(item(row)); }
    bool hasDistributions() const override { return true; }

    Distribution distribution(std::size_t row, const Progress& progress) const override
    {
        return m_set->durationsOf({scenarioOf(row).shape}, progress);
    }

private:
    const Scenario& scenarioOf(std::size_t row) const { return m_set->scenarios[item(row)]; }

    ScenarioSetPointer m_set;
    std::vector<Percentiles> m_percentiles;
};

Table computeScenarios(const Query& query)
{
    const ScenarioSetPointer set = findScenarios(query);
    Table table{.columns = columnsFor(query.trace, scenarioColumns, cycleColumns),
                .rows = std::make_shared<ScenarioRows>(set, query.progress)};
    addNote(table, query);
    table.leadWith({column::scenario, column::appearances, column::average, column::longest, column::shape,
                    column::rare, column::averageCycles});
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
        ++names;
        if (names > mostNames)
            return fmt::format("{:016x} ... > {}", hash, text);
        text = fmt::format("{} > {}", scenarioSet.nameOf(nodes[*above]), text);
    }

    return text;
}

/// One node of one scenario.
struct TreeNode {
    std::uint32_t scenario;
    std::uint32_t node;
    std::uint64_t pathFingerprint;
};

std::vector<TreeNode> listNodes(const ScenarioSet& set)
{
    std::vector<TreeNode> listed;
    for (const std::uint32_t scenario : set.inOrder()) {
        const std::size_t first = listed.size();
        for (const ScenarioNode& node : set.nodesOf(scenario)) {
            const std::uint64_t ofParent = node.parent ? listed[first + *node.parent].pathFingerprint : 0;
            const std::uint64_t ofPath = fingerprint::combine(ofParent, set.functions.fingerprintOf(node.function));
            listed.push_back({scenario, std::uint32_t(listed.size() - first), ofPath});
        }
    }
    return listed;
}

class TreeRows : public ItemRows<TreeNode> {
public:
    TreeRows(const ScenarioSetPointer& set, const Progress& progress)
        : ItemRows(listNodes(*set))
        , m_set(set)
        , m_percentiles(set->nodePercentiles(progress))
    {
    }

    Cells cells(std::size_t row) const override
    {
        const Trace& trace = *m_set->trace;
        const TreeNode& listed = item(row);
        const ScenarioNode& node = m_set->nodesOf(listed.scenario)[listed.node];
        const CallStatistics& calls = node.statistics;

        Cells cells{integerCell(scenarioOf(row).number),
                    integerCell(listed.node),
                    integerCell(node.parent),
                    integerCell(node.depth),
                    textCell(m_set->nameOf(node)),
                    calls.durations.count};
        append(cells, durationCells(trace, calls.durations));
        cells.push_back(meanCell(trace, calls.selfTotal, calls.selfCount));
        cells.push_back(meanCell(trace, calls.hiddenTotal, calls.durations.count));
        append(cells, percentileCells(trace, m_percentiles[scenarioOf(row).firstNode + listed.node]));
        appendCycles(cells, trace, calls.durations);
        return cells;
    }

    Link link(std::size_t row) const override
    {
        return linkTo(*m_set, scenarioOf(row).slowestOccurrence, item(row).node);
    }

    bool hasIdentities() const override { return true; }

    std::string identity(std::size_t row) const override
    {
        const TreeNode& listed = item(row);
        return pathText(*m_set, m_set->nodesOf(listed.scenario), listed.node, listed.pathFingerprint);
    }

    bool hasDistributions() const override { return true; }

    Distribution distribution(std::size_t row, const Progress& progress) const override
    {
        return m_set->durationsOf({scenarioOf(row).shape, item(row).node}, progress);
    }

private:
    const Scenario& scenarioOf(std::size_t row) const { return m_set->scenarios[item(row).scenario]; }

    ScenarioSetPointer m_set;
    std::vector<Percentiles> m_percentiles;
};

Table computeCallTrees(const Query& query)
{
    const ScenarioSetPointer set = findScenarios(query);
    Table table{.columns = columnsFor(query.trace, treeColumns, cycleColumns),
                .rows = std::make_shared<TreeRows>(set, query.progress)};
    addNote(table, query);
    table.layout.tree = {table.indexOf(column::depth), table.indexOf(column::function)};
    leadWithCycles(table);
    return table;
}

std::vector<FunctionStatistics> findCostliestFunctions(const Query& query)
{
    std::vector<FunctionStatistics> functions = findFunctions(query);
    if (query.options.flag(watchedOption))
        std::ranges::move(findWatchedFunctions(query, functions), std::back_inserter(functions));
    std::ranges::stable_sort(functions, std::greater(), [](const FunctionStatistics& function) {
        const Summary& durations = function.statistics.durations;
        return std::pair(durations.total, durations.count);
    });
    return functions;
}

class FunctionRows : public ItemRows<FunctionStatistics> {
public:
    explicit FunctionRows(const Query& query)
        : ItemRows(findCostliestFunctions(query))
        , m_trace(query.trace)
        , m_range(query.range)
        , m_options(query.options)
    {
    }

    Cells cells(std::size_t row) const override
    {
        const CallStatistics& calls = item(row).statistics;
        Cells cells{item(row).name, calls.durations.count, meanCell(m_trace, calls.durations.total, 1)};
        append(cells, durationCells(m_trace, calls.durations));
        cells.push_back(calls.selfCount > 0 ? meanCell(m_trace, calls.selfTotal, 1) : Cell());
        cells.push_back(meanCell(m_trace, calls.hiddenTotal, 1));
        append(cells, percentileCells(m_trace, item(row).percentiles));
        appendCycles(cells, m_trace, calls.durations);
        if (m_trace.cycleClock)
            cells.emplace_back(saturate(calls.durations.total));
        return cells;
    }

    Link link(std::size_t row) const override
    {
        const Location& longest = item(row).longest;
        return {longest.row, longest.range, longest.depth};
    }

    bool isMarked(std::size_t row) const override { return item(row).isWatched; }

    bool hasDistributions() const override { return true; }

    Distribution distribution(std::size_t row, const Progress& progress) const override
    {
        return durationsOfFunction({m_trace, m_range, m_options, progress}, item(row));
    }

private:
    const Trace& m_trace;
    TimeRange m_range;
    Options m_options;
};

Table computeFunctions(const Query& query)
{
    Table table{.columns = columnsFor(query.trace, functionColumns, functionCycleColumns),
                .rows = std::make_shared<FunctionRows>(query)};
    addNote(table, query);
    if (query.trace.isOfDumps && query.options.flag(watchedOption) && table.note.empty())
        table.note = "The watched function is timed from each dump's first event to its last.";
    leadWithCycles(table);
    return table;
}

class OccurrenceRows : public TableRows {
public:
    explicit OccurrenceRows(ScenarioSetPointer set)
        : m_set(std::move(set))
    {
    }

    std::size_t size() const override { return m_set->occurrences.size(); }

    Cells cells(std::size_t row) const override
    {
        const Trace& trace = *m_set->trace;
        const Forest& forest = m_set->occurrences[row];
        const Scenario& scenario = m_set->scenarios[m_set->scenarioOf[row]];
        const auto span = m_set->spanOf(forest);
        const Cell duration = span ? meanCell(trace, *span, 1) : Cell();

        Cells cells{integerCell(scenario.number), forest.start, duration, trace.rows[forest.row].title()};
        if (trace.cycleClock)
            cells.push_back(integerCell(span));
        return cells;
    }

    Link link(std::size_t row) const override { return linkTo(*m_set, row); }

private:
    ScenarioSetPointer m_set;
};

Table computeOccurrences(const Query& query)
{
    const ScenarioSetPointer set = findScenarios(query);
    Table table{.columns = columnsFor(query.trace, occurrenceColumns, occurrenceCycleColumns),
                .rows = std::make_shared<OccurrenceRows>(set)};
    addNote(table, query);
    return table;
}

bool anyRowHasCalls(const Trace& trace)
{
    return std::ranges::any_of(trace.rows, [](const Row& row) { return row.calls != nullptr; });
}

/// Fills in what all tables of calls have in common.
Analysis ofCalls(Analysis analysis)
{
    analysis.panel = &panel;
    analysis.appliesTo = [](const Trace&) { return true; };
    analysis.hasData = anyRowHasCalls;
    analysis.options = {&rootOption, &depthOption, &hideOption, &foldRepeatsOption, &ignoreNumbersOption};
    analysis.hint = "The trace has no calls: use the function_graph tracer, or write B|pid|name and E to trace_marker.";
    analysis.doubtedBy = Loss::Of::Calls;
    return analysis;
}

} // namespace

const Analysis scenariosAnalysis = ofCalls({.name = "scenarios",
                                            .title = "Scenarios",
                                            .help = "each shape of call tree that occurs",
                                            .compute = computeScenarios,
                                            .columns = joined(scenarioColumns, cycleColumns)});

extern const Analysis calltreeAnalysis = ofCalls({.name = "calltree",
                                                  .title = "All call trees",
                                                  .help = "each node of each scenario",
                                                  .compute = computeCallTrees,
                                                  .columns = joined(treeColumns, cycleColumns)});

extern const Analysis functionsAnalysis = ofCalls({.name = "functions",
                                                   .title = "Functions",
                                                   .help = "each function's calls, wherever they are",
                                                   .compute = computeFunctions,
                                                   .columns = joined(functionColumns, functionCycleColumns)});

extern const Analysis occurrencesAnalysis = ofCalls({.name = "occurrences",
                                                     .title = "Occurrences",
                                                     .help = "each occurrence of a scenario",
                                                     .compute = computeOccurrences,
                                                     .columns = joined(occurrenceColumns, occurrenceCycleColumns),
                                                     .isList = true});

} // namespace tickscope
