#include "analysis/calls/trees.h"

#include "analysis/calls/alignment.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

namespace {

const TableColumn functionColumn{"function", {"Function", "The name of the call"}};
const TableColumn depthColumn{"depth", {"Depth", "How many callers are above it"}, Unit::Id};

/// One text for each of two aligned trees.
struct SideTexts {
    std::string before;
    std::string after;
};

TableColumn timeColumn(std::string name, std::string title)
{
    return {
        std::move(name), {std::move(title), "The call's time there, summed if it is made repeatedly"}, Unit::Duration};
}

/// What the column `change` says of a pair.
struct Remark {
    std::string text;
    bool isMarked = false;
};

struct AlignedRow {
    Cells cells;
    Link link;
    bool isMarked = false;
};

class AlignedRows : public ItemRows<AlignedRow> {
public:
    AlignedRows(std::vector<AlignedRow> items, const ScenarioSetPointer& set)
        : ItemRows(std::move(items))
        , m_set(set)
    {
    }

    Cells cells(std::size_t row) const override { return item(row).cells; }
    Link link(std::size_t row) const override { return item(row).link; }
    bool isMarked(std::size_t row) const override { return item(row).isMarked; }
    bool hasDistributions() const override { return true; }

    Distribution distribution(std::size_t row, const Progress& progress) const override
    {
        const auto position = item(row).link.position;
        return position ? m_set->durationsOf(*position, progress) : Distribution{};
    }

private:
    ScenarioSetPointer m_set;
};

Cell timeCell(const TimedTree& tree, std::optional<std::uint32_t> node)
{
    return node ? integerCell(tree.nodes[*node].time) : Cell();
}

Link linkOf(const TimedTree& tree, std::optional<std::uint32_t> node, std::uint64_t shape)
{
    if (!node)
        return {};
    const CallPosition position{shape, node};
    if (const auto& location = tree.nodes[*node].location)
        return {location->row, location->range, location->depth, position};
    return {.position = position};
}

/// Links lead into `scenario`, which is the second tree's. There is a column for each tree, and a remark for each pair.
Table tableOf(const Alignment& trees, const ScenarioReference& scenario, const TableColumns& sides,
              const std::vector<Remark>& remarks)
{
    const std::uint64_t shape = scenario.set->scenarios[scenario.index].shape;
    std::vector<AlignedRow> rows;
    for (const NodePair& pair : trees.pairs) {
        const Remark& remark = remarks[rows.size()];
        Cells cells{textCell(trees.nameOf(pair)),        integerCell(pair.depth),
                    timeCell(trees.before, pair.before), timeCell(trees.after, pair.after),
                    integerCell(trees.changeOf(pair)),   remark.text};
        rows.push_back({std::move(cells), linkOf(trees.after, pair.after, shape), remark.isMarked});
    }

    const Trace& trace = *scenario.set->trace;
    const TableColumns figures{sides.front(),
                               sides.back(),
                               {"delta_us", {"Difference", "The second time, less the first"}, Unit::Duration},
                               {"change", {"Remark", "How the two differ"}}};
    Table table{.name = "calltree",
                .columns = joined({functionColumn, depthColumn}, figures),
                .rows = std::make_shared<AlignedRows>(std::move(rows), scenario.set),
                .timeUnit = trace.unit,
                .caveat = clockCaveat(trace)};
    table.layout.tree = {table.indexOf(depthColumn), table.indexOf(functionColumn)};
    table.leadWith(joined({functionColumn}, figures));
    return table;
}

Remark remarkOnRun(const NodePair& pair, bool isCulprit)
{
    std::string presence;
    if (!pair.before)
        presence = "only in this run";
    else if (!pair.after)
        presence = "not in this run";

    if (!isCulprit)
        return {presence};
    return {presence.empty() ? "largest excess" : "largest excess, " + presence, true};
}

/// `absences` are the remarks on a call that only the first tree has, and on one that only the second has.
Remark remarkOnChange(const Alignment& trees, const NodePair& pair, const SideTexts& absences)
{
    if (!pair.after)
        return {absences.before, true};
    if (!pair.before)
        return {absences.after, true};

    const Nanos change = trees.changeOf(pair).value_or(0);
    if (change == 0)
        return {};
    return {change > 0 ? "▲ slower" : "▼ faster"};
}

class ScenarioTreeRows : public TableRows {
public:
    ScenarioTreeRows(ScenarioSetPointer set, std::uint32_t scenario)
        : m_set(std::move(set))
        , m_scenario(m_set->scenarios[scenario])
        , m_nodes(m_set->nodesOf(scenario))
    {
    }

    std::size_t size() const override { return m_nodes.size(); }

    Cells cells(std::size_t row) const override
    {
        const Trace& trace = *m_set->trace;
        const ScenarioNode& node = m_nodes[row];
        const CallStatistics& calls = node.statistics;

        Cells cells{textCell(m_set->nameOf(node)), integerCell(node.depth), calls.durations.count, shareOfParent(node)};
        std::ranges::copy(durationCells(trace, calls.durations), std::back_inserter(cells));
        cells.push_back(meanCell(trace, calls.selfTotal, calls.selfCount));
        cells.push_back(meanCell(trace, calls.hiddenTotal, calls.durations.count));
        if (trace.cycleClock)
            cells.push_back(calls.durations.mean());
        return cells;
    }

    Link link(std::size_t row) const override { return {.position = positionOf(row)}; }
    bool hasDistributions() const override { return true; }

    Distribution distribution(std::size_t row, const Progress& progress) const override
    {
        return m_set->durationsOf(positionOf(row), progress);
    }

private:
    CallPosition positionOf(std::size_t row) const { return {m_scenario.shape, std::uint32_t(row)}; }

    Cell shareOfParent(const ScenarioNode& node) const
    {
        const Summary& own = node.statistics.durations;
        const Summary& parent = node.parent ? m_nodes[*node.parent].statistics.durations : m_scenario.spans;
        // A parent that was sometimes incomplete has a total of fewer calls than its child's.
        const bool areAlwaysComplete = own.count >= m_scenario.appearances && parent.count >= m_scenario.appearances;
        if (!m_set->trace->callTicksPerSecond || !areAlwaysComplete)
            return {};
        return percentOf(saturate(own.total), saturate(parent.total));
    }

    ScenarioSetPointer m_set;
    const Scenario& m_scenario;
    std::span<const ScenarioNode> m_nodes;
};

/// The first sentence of the note on an occurrence: how long it took, beside the scenario that it is compared with.
std::string describeRun(const ScenarioSet& scenarioSet, std::size_t occurrence, const Scenario& model)
{
    const Trace& trace = *scenarioSet.trace;
    if (!trace.callTicksPerSecond)
        return "The trace has no durations, so only the shapes are known.";

    const auto ticks = scenarioSet.spanOf(scenarioSet.occurrences[occurrence]);
    if (!ticks || model.spans.count == 0)
        return "This run, or every run to compare it with, has the counters of both cores, and so no length.";

    const std::string took = formatDuration(trace.callNanos(*ticks), trace.unit);
    if (model.spans.count == 1)
        return fmt::format(
            "This run took {}. No other with its root is commoner, so there is nothing to compare it with.", took);

    const std::string average = formatDuration(trace.callNanos(model.spans.total, model.spans.count), trace.unit);
    const bool isRare = scenarioSet.scenarios[scenarioSet.scenarioOf[occurrence]].isRare;
    const std::string_view whyThatScenario = isRare ? ", the commonest with its root (its own shape is rare)" : "";
    return fmt::format("This run took {}, against an average of {} for scenario {}{}.", took, average, model.number,
                       whyThatScenario);
}

/// How much longer an occurrence took than the model's average. Zero if it took no longer, or either is unknown.
Nanos excessOver(const ScenarioSet& scenarioSet, std::size_t occurrence, const Scenario& model)
{
    const auto ticks = scenarioSet.spanOf(scenarioSet.occurrences[occurrence]);
    if (!ticks || model.spans.count == 0)
        return 0;

    const Nanos span = scenarioSet.trace->callNanos(*ticks);
    const Nanos average = scenarioSet.trace->callNanos(model.spans.total, model.spans.count);
    return span > average ? span - average : 0;
}

/// One call can have grown by more than the whole did, if the others shrank.
std::string describeExcess(Nanos excess, std::string_view culprit, Nanos ofCulprit, TimeUnit unit)
{
    const auto text = [unit](Nanos time) { return formatDuration(time, unit); };
    if (ofCulprit <= excess)
        return fmt::format("Of the {} more, {} accounts for {}.", text(excess), culprit, text(ofCulprit));
    return fmt::format("That is {} more: {} took {} more, and the rest {} less.", text(excess), culprit,
                       text(ofCulprit), text(ofCulprit - excess));
}

} // namespace

Table scenarioTree(const ScenarioSetPointer& scenarioSet, std::uint32_t scenario)
{
    const TableColumn calls{"calls", {"Calls", "Its complete calls"}, Unit::Count};
    const TableColumn share{"parent_pct", {"Of caller", "Its time, as a share of its caller's"}, Unit::Percent};
    const TableColumn average{"avg_us", {"Average", "The mean duration"}, Unit::Duration};
    const TableColumn shortest{"min_us", {"Shortest", "The shortest duration"}, Unit::Duration};
    const TableColumn longest{"max_us", {"Longest", "The longest duration"}, Unit::Duration};
    const TableColumn spread{"spread_us", {"Spread", "The longest duration, less the shortest"}, Unit::Duration};
    const TableColumn self{"self_us", {"Own time", "The duration, less that of all its callees"}, Unit::Duration};
    const TableColumn hidden{"hidden_us", {"Hidden", "The time in calls that Hide or Depth leave out"}, Unit::Duration};
    const TableColumn averageCycles{
        "avg_cycles", {"Average (cycles)", "The mean duration, at any clock rate"}, Unit::Count};

    const Trace& trace = *scenarioSet->trace;
    Table table{
        .name = "calltree",
        .columns = {functionColumn, depthColumn, calls, share, average, shortest, longest, spread, self, hidden},
        .rows = std::make_shared<ScenarioTreeRows>(scenarioSet, scenario),
        .timeUnit = trace.unit,
        .caveat = clockCaveat(trace)};
    if (trace.cycleClock)
        table.columns.push_back(averageCycles);
    table.layout.tree = {table.indexOf(depthColumn), table.indexOf(functionColumn)};
    table.leadWith({functionColumn, share, average, averageCycles, self, shortest, longest, spread, calls});
    return table;
}

Table explainOccurrence(const ScenarioSetPointer& scenarioSet, std::size_t occurrence)
{
    // A rare scenario has too few runs for its own average to mean much.
    const std::uint32_t own = scenarioSet->scenarioOf[occurrence];
    const Scenario& ownScenario = scenarioSet->scenarios[own];
    const std::uint32_t model = ownScenario.isRare ? ownScenario.commonest : own;
    const Scenario& modelScenario = scenarioSet->scenarios[model];

    const Alignment trees = alignTrees(averagesOf(*scenarioSet, model), timesOf(*scenarioSet, occurrence));
    const Nanos excess = excessOver(*scenarioSet, occurrence, modelScenario);
    std::optional<Culprit> culprit;
    if (excess > 0)
        culprit = findCulprit(trees);

    std::vector<Remark> remarks;
    for (std::size_t index = 0; index < trees.pairs.size(); ++index) {
        const bool isCulprit = culprit && culprit->pair == index;
        remarks.push_back(remarkOnRun(trees.pairs[index], isCulprit));
    }

    const TableColumns sides{timeColumn("avg_us", "Average"), timeColumn("this_run_us", "This run")};
    Table table = tableOf(trees, {scenarioSet, own}, sides, remarks);
    table.note = describeRun(*scenarioSet, occurrence, modelScenario);
    if (culprit) {
        const std::string_view name = trees.nameOf(trees.pairs[culprit->pair]);
        table.note += ' ' + describeExcess(excess, name, culprit->excess, scenarioSet->trace->unit);
    }
    return table;
}

Table compareScenarios(const ScenarioReference& first, const ScenarioReference& second, bool isFirstOfBaseline)
{
    const std::size_t firstNumber = first.set->scenarios[first.index].number;
    const std::size_t secondNumber = second.set->scenarios[second.index].number;
    TableColumns sides{timeColumn("before_us", "Before"), timeColumn("after_us", "After")};
    SideTexts absences{"gone", "new"};
    if (!isFirstOfBaseline) {
        const auto columnOf = [](std::size_t number) {
            return timeColumn(fmt::format("scenario{}_us", number), fmt::format("Scenario {}", number));
        };
        sides = {columnOf(firstNumber), columnOf(secondNumber)};
        absences = {fmt::format("only in {}", firstNumber), fmt::format("only in {}", secondNumber)};
    }

    const Alignment trees = alignTrees(averagesOf(*first.set, first.index), averagesOf(*second.set, second.index));
    std::vector<Remark> remarks;
    for (const NodePair& pair : trees.pairs)
        remarks.push_back(remarkOnChange(trees, pair, absences));

    Table table = tableOf(trees, second, sides, remarks);
    table.note = isFirstOfBaseline ? fmt::format("Compared with the baseline's scenario {}.", firstNumber)
                                   : "Marked calls are in one of the two only.";
    return table;
}

std::optional<std::uint32_t> findCounterpart(const ScenarioSet& scenarioSet, std::uint32_t scenario,
                                             const ScenarioSet& other)
{
    if (const auto same = other.find(scenarioSet.scenarios[scenario].shape))
        return same;
    for (std::size_t index = 0; index < other.scenarios.size(); ++index) {
        if (other.rootOf(index) == scenarioSet.rootOf(scenario))
            return other.scenarios[index].commonest;
    }

    return std::nullopt;
}

} // namespace tickscope
