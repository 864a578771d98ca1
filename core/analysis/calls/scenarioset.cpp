#include "analysis/calls/scenarioset.h"

#include "analysis/calls/fingerprint.h"
#include "base/hash.h"
#include "base/sharedresults.h"
#include "base/sorting.h"
#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

namespace tickscope {

namespace {

/// A scenario is rare beside a commoner one with its root, if it hardly occurs at all or far less often than that.
bool isRareBeside(const Scenario& scenario, const Scenario& commonest)
{
    constexpr std::int64_t fewAppearances = 2;
    constexpr std::int64_t rarityFactor = 10;
    if (scenario.appearances >= commonest.appearances)
        return false;
    return scenario.appearances <= fewAppearances || scenario.appearances * rarityFactor <= commonest.appearances;
}

/// Collects the durations of many groups, whose sizes are known, in one block.
class GroupedDurations {
public:
    void addGroup(std::int64_t size)
    {
        m_ends.push_back(m_size);
        m_size += std::size_t(size);
    }

    void add(std::size_t group, std::int64_t duration)
    {
        m_durations.resize(m_size);
        m_durations[m_ends[group]++] = duration;
    }

    /// Every group must be full.
    std::vector<Percentiles> percentiles(const Progress& progress) const
    {
        std::vector<Percentiles> all;
        std::vector<std::int64_t> own;
        std::size_t begin = 0;
        for (const std::size_t end : m_ends) {
            progress.throwIfCancelled();
            own.assign(m_durations.data() + begin, m_durations.data() + end);
            all.push_back(percentilesOf(own));
            begin = end;
        }
        return all;
    }

private:
    std::vector<std::int64_t> m_durations;
    /// How far each group has been filled.
    std::vector<std::size_t> m_ends;
    std::size_t m_size = 0;
};

} // namespace

const OptionSpec keepNumbersOption{
    .name = "keep-numbers",
    .type = OptionType::Flag,
    .label = "Keep numbers",
    .help = "In a range, give scenarios the numbers that they have in the whole trace, as the window does"};

ScenarioSet::ScenarioSet(const Query& query, ShapeRules shapeRules, const ScenarioSet* whole)
    : trace(query.trace.shared_from_this())
    , rules(std::move(shapeRules))
    , functions(query.trace, rules, query.progress)
    , occurrences(findForests(query, rules, functions))
{
    // There can be millions of forests, so those that count are moved to the front of the same vector.
    Shaper shaper(*trace, rules, functions);
    for (const Forest forest : occurrences) {
        query.progress.throwIfCancelled();
        if (!isOccurrence(query, forest))
            continue;

        shaper.shape(forest);
        if (!shaper.nodes().empty())
            addOccurrence(forest, shaper);
    }
    occurrences.resize(scenarioOf.size());

    findRareScenarios();
    if (whole)
        takeNumbersFrom(*whole, query.range.begin);
}

bool ScenarioSet::isOccurrence(const Query& query, const Forest& forest) const
{
    if (!beginsInRange(query, forest.start))
        return false;
    return forest.batch != 0 || callOf(forest, forest.firstCall).complete;
}

/// `shaper` has just shaped the forest.
void ScenarioSet::addOccurrence(const Forest& forest, const Shaper& shaper)
{
    const std::size_t occurrence = scenarioOf.size();
    occurrences[occurrence] = forest;
    scenarioOf.push_back(scenarioFor(shaper.nodes()));

    Scenario& scenario = scenarios[scenarioOf.back()];
    ++scenario.appearances;
    if (const auto span = spanOf(forest)) {
        if (*span > scenario.spans.greatest)
            scenario.slowestOccurrence = occurrence;
        scenario.spans.add(*span);
    }

    for (const Shaper::Visit& visit : shaper.visits())
        nodes[scenario.firstNode + visit.node].statistics.add(callOf(forest, visit.call), visit);
}

void ScenarioSet::takeNumbersFrom(const ScenarioSet& whole, Nanos rangeBegin)
{
    for (Scenario& scenario : scenarios)
        scenario.number = whole.find(scenario.shape).value_or(0) + 1;

    const auto isBeforeRange = [&](const Forest& forest) {
        return std::max(forest.start, trace->range.begin) < rangeBegin;
    };
    m_occurrencesBefore = std::size_t(std::ranges::count_if(whole.occurrences, isBeforeRange));
}

/// The index of the scenario with that shape, which is added if there is none.
std::uint32_t ScenarioSet::scenarioFor(const std::vector<Shaper::Node>& shape)
{
    std::uint64_t hash = 0;
    for (const Shaper::Node& node : shape)
        hash = fingerprint::combine(hash + node.depth, functions.fingerprintOf(node.function));
    const auto isSame = [](const Shaper::Node& a, const ScenarioNode& b) {
        return a.function == b.function && a.depth == b.depth;
    };

    // A shape whose hash another one has takes the next that is free.
    while (const auto known = find(hash)) {
        if (std::ranges::equal(shape, nodesOf(*known), isSame))
            return *known;
        ++hash;
    }
    return addScenario(shape, hash);
}

std::uint32_t ScenarioSet::addScenario(const std::vector<Shaper::Node>& shape, std::uint64_t hash)
{
    Scenario scenario{.shape = hash,
                      .firstNode = nodes.size(),
                      .nodeCount = std::uint32_t(shape.size()),
                      .number = scenarios.size() + 1,
                      .firstOccurrence = scenarioOf.size(),
                      .slowestOccurrence = scenarioOf.size()};
    std::vector<std::uint32_t> path;
    for (const Shaper::Node& node : shape) {
        path.resize(node.depth);
        const auto parent = path.empty() ? std::nullopt : std::optional(path.back());
        nodes.push_back({node.function, node.depth, parent});
        path.push_back(std::uint32_t(nodes.size() - 1 - scenario.firstNode));
        if (node.depth == 0)
            ++scenario.rootCount;
    }

    const auto index = std::uint32_t(scenarios.size());
    scenarios.push_back(scenario);
    m_byShape[hash] = index;
    return index;
}

std::string_view ScenarioSet::rootOf(std::size_t scenario) const
{
    const Forest& first = occurrences[scenarios[scenario].firstOccurrence];
    if (!batchOf(first))
        return nameOf(nodesOf(scenario).front());

    return watchedFunction(trace->rows[first.row]);
}

void ScenarioSet::findRareScenarios()
{
    // Each scenario first points to the first with its root, for which `commonest` has the answer.
    HashMap<std::string_view, std::uint32_t, TextHash> firstByRoot(2 * scenarios.size());
    std::vector<std::uint32_t> commonest(scenarios.size());
    for (std::uint32_t index = 0; index < scenarios.size(); ++index) {
        const std::uint32_t first = firstByRoot.try_emplace(rootOf(index), index).first->second;
        scenarios[index].commonest = first;
        if (first == index || scenarios[index].appearances > scenarios[commonest[first]].appearances)
            commonest[first] = index;
    }

    for (Scenario& scenario : scenarios) {
        scenario.commonest = commonest[scenario.commonest];
        scenario.isRare = isRareBeside(scenario, scenarios[scenario.commonest]);
    }
}

std::optional<std::uint32_t> ScenarioSet::find(std::uint64_t shape) const
{
    const auto found = m_byShape.find(shape);
    return found == m_byShape.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::uint32_t> ScenarioSet::inOrder() const
{
    std::vector<std::uint32_t> order(scenarios.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [this](std::uint32_t scenario) { return scenarios[scenario].number; });
    return order;
}

std::string ScenarioSet::shapeText(std::size_t scenario) const
{
    constexpr std::size_t longest = 160;
    constexpr std::size_t mostBytesPerCodePoint = 4;

    std::string text;
    std::optional<std::uint32_t> depth;
    for (const ScenarioNode& node : nodesOf(scenario)) {
        if (depth && node.depth > *depth)
            text += "(";
        else if (depth)
            text += std::string(*depth - node.depth, ')') + ", ";

        // Without quotes, a function named "f(x)" would read as the shape in which f calls x.
        const std::string_view name = nameOf(node).substr(0, mostBytesPerCodePoint * longest);
        text += name.find_first_of("(),") == npos ? std::string(name) : fmt::format("'{}'", name);
        depth = node.depth;
        if (codePointCount(text) > longest)
            return fmt::format("{}... {:016x}", firstCodePoints(text, longest), scenarios[scenario].shape);
    }

    return text + std::string(depth.value_or(0), ')');
}

const CallBatch* ScenarioSet::batchOf(const Forest& occurrence) const
{
    return occurrence.batch == 0 ? nullptr : &trace->rows[occurrence.row].calls->batches()[occurrence.batch - 1];
}

std::optional<std::int64_t> ScenarioSet::spanOf(const Forest& occurrence) const
{
    const CallBatch* batch = batchOf(occurrence);
    return batch ? batch->duration : callOf(occurrence, occurrence.firstCall).duration;
}

Location ScenarioSet::locationOf(const Forest& occurrence) const
{
    if (const CallBatch* batch = batchOf(occurrence))
        return {batch->range, occurrence.row};

    const Nanos end = callOf(occurrence, occurrence.firstCall).end;
    return {{occurrence.start, end}, occurrence.row};
}

std::size_t ScenarioSet::numberOf(std::size_t occurrence) const
{
    const CallBatch* batch = batchOf(occurrences[occurrence]);
    return batch ? batch->number : m_occurrencesBefore + occurrence + 1;
}

std::optional<ScenarioSet::Found> ScenarioSet::locate(const Location& location) const
{
    const Nanos middle = location.range.middle();
    std::optional<Found> around;
    Shaper shaper(*trace, rules, functions);
    for (std::size_t index = 0; index < occurrences.size(); ++index) {
        const Forest& forest = occurrences[index];
        const bool isAround =
            forest.row == location.row && forest.start <= middle && middle <= locationOf(forest).range.end;
        if (!isAround)
            continue;
        around = Found{index, {scenarios[scenarioOf[index]].shape}};
        if (!location.depth)
            continue;
        shaper.shape(forest);
        for (const Shaper::Visit& visit : shaper.visits()) {
            const Call call = callOf(forest, visit.call);
            const bool coversLocation = call.start <= location.range.begin && location.range.end <= call.end;
            if (call.depth == location.depth && coversLocation)
                return Found{index, {around->position.shape, visit.node}};
        }
    }
    return around;
}

Distribution ScenarioSet::durationsOf(CallPosition position, const Progress& progress) const
{
    Distribution durations{.unit = {trace->unit}, .isOfCalls = true};
    const auto scenario = find(position.shape);
    if (!scenario)
        return durations;
    const std::size_t number = scenarios[*scenario].number;
    if (position.node) {
        const ScenarioNode& node = nodesOf(*scenario)[*position.node];
        durations.title = fmt::format("{} in scenario {}", nameOf(node), number);
        durations.subject = nameOf(node);
    } else {
        durations.title = fmt::format("Scenario {}", number);
        durations.subject = rootOf(*scenario);
    }

    Shaper shaper(*trace, rules, functions);
    for (std::size_t index = 0; index < occurrences.size(); ++index) {
        const Forest& forest = occurrences[index];
        if (scenarioOf[index] != scenario)
            continue;
        progress.throwIfCancelled();
        if (!position.node) {
            if (const auto span = spanOf(forest))
                durations.samples.push_back({trace->callNanos(*span), locationOf(forest)});
            continue;
        }

        shaper.shape(forest);
        for (const Shaper::Visit& visit : shaper.visits()) {
            const Call call = callOf(forest, visit.call);
            if (visit.node == position.node && call.complete)
                durations.samples.push_back({trace->callNanos(call.duration), placeOf(call, forest.row)});
        }
    }
    sortByTime(durations);
    return durations;
}

std::vector<Percentiles> ScenarioSet::scenarioPercentiles(const Progress& progress) const
{
    GroupedDurations durations;
    for (const Scenario& scenario : scenarios)
        durations.addGroup(scenario.spans.count);
    for (std::size_t index = 0; index < occurrences.size(); ++index) {
        if (const auto span = spanOf(occurrences[index]))
            durations.add(scenarioOf[index], *span);
    }
    return durations.percentiles(progress);
}

std::vector<Percentiles> ScenarioSet::nodePercentiles(const Progress& progress) const
{
    GroupedDurations durations;
    for (const ScenarioNode& node : nodes)
        durations.addGroup(node.statistics.durations.count);

    Shaper shaper(*trace, rules, functions);
    for (std::size_t index = 0; index < occurrences.size(); ++index) {
        progress.throwIfCancelled();
        shaper.shape(occurrences[index]);
        for (const Shaper::Visit& visit : shaper.visits()) {
            if (const Call call = callOf(occurrences[index], visit.call); call.complete)
                durations.add(scenarios[scenarioOf[index]].firstNode + visit.node, call.duration);
        }
    }
    return durations.percentiles(progress);
}

ScenarioSetPointer findScenarios(const Query& query)
{
    static SharedResults<std::tuple<const Trace*, TimeRange, ShapeRules, bool>, ScenarioSet> results;
    const ShapeRules rules(query.options);
    const bool borrowsNumbers = query.options.flag(keepNumbersOption) && query.range != query.trace.range;
    return results.get({&query.trace, query.range, rules, borrowsNumbers}, [&] {
        ScenarioSetPointer whole;
        if (borrowsNumbers)
            whole = findScenarios({query.trace, query.trace.range, query.options, query.progress});
        return std::make_shared<ScenarioSet>(query, rules, whole.get());
    });
}

} // namespace tickscope
