#include "analysis/overlays/derivedrows.h"

#include "analysis/calls/scenarioset.h"
#include "analysis/kernel/common.h"
#include "analysis/power/clusters.h"
#include "analysis/power/idlestates.h"
#include "base/sharedresults.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

namespace tickscope {

namespace {

struct Strips {
    ScenarioSetPointer scenarioSet;
    /// Value: the scenario. Detail: the occurrence.
    std::map<RowId, SpanTrack> byRow;
};

std::shared_ptr<const Strips> stripsOf(const ScenarioSetPointer& scenarioSet)
{
    static SharedResults<const ScenarioSet*, Strips> results;
    return results.get(scenarioSet.get(), [&] {
        auto strips = std::make_shared<Strips>(Strips{scenarioSet});
        for (std::size_t index = 0; index < scenarioSet->occurrences.size(); ++index) {
            const Forest& forest = scenarioSet->occurrences[index];
            const TimeRange range = scenarioSet->locationOf(forest).range;
            strips->byRow[forest.row].append(
                {range.begin, range.end, scenarioSet->scenarioOf[index], std::uint32_t(index)});
        }

        for (auto& [row, track] : strips->byRow)
            track.finish();
        return strips;
    });
}

void addStrips(const Query& query, DerivedRows& derived)
{
    const auto strips = stripsOf(findScenarios({query.trace, query.trace.range, query.options, query.progress}));
    derived.owners.push_back(strips);
    const ScenarioSet& all = *strips->scenarioSet;
    const auto label = [&all](const Span& span) {
        return fmt::format("Scenario {}", all.scenarios[span.value].number);
    };
    const auto describe = [&all, label](const Span& span) {
        const Trace& trace = *all.trace;
        const auto ticks = trace.callTicksPerSecond ? all.spanOf(all.occurrences[span.detail]) : std::nullopt;
        return Description{
            label(span),
            {{"Duration", ticks ? trace.describeCallTime(*ticks) : "not known"},
             {"Shape", all.shapeText(span.value)},
             {"In the whole trace",
              fmt::format("{} of {} occurrences", all.scenarios[span.value].appearances, all.occurrences.size())}},
            std::nullopt,
            std::string(all.nameOf(all.nodesOf(span.value).front()))};
    };

    const Legend& legend = derived.legends.emplace_back(Legend{
        .colourName = [&all](std::uint32_t scenario) { return scenarioColourName(all.scenarios[scenario].shape); },
        .label = label,
        .describe = describe});
    for (const auto& [id, track] : strips->byRow) {
        const Row& calls = query.trace.rows[id];
        derived.entries.push_back(
            {{.kind = rowkind::scenarios, .name = "scenarios", .parent = calls.parent, .layers = {{&track, &legend}}},
             id});
    }
}

void addClusters(const Query& query, DerivedRows& derived)
{
    const auto clusters = findClusters(query);
    derived.owners.push_back(clusters);
    const RowId firstCpuRow = RowId(std::ranges::find(query.trace.rows, "cpu", &Row::kind) - query.trace.rows.begin());
    const auto addLayer = [&](Row& row, const SpanTrack& track, Legend legend, const std::string& title) {
        legend.describe = [title](const Span&) { return Description{title}; };
        row.layers.push_back({&track, &derived.legends.emplace_back(std::move(legend))});
    };

    for (const Cluster& cluster : clusters->all) {
        Row row{.kind = rowkind::cluster,
                .name = "cluster " + cluster.name,
                .parent = query.trace.rows[firstCpuRow].parent};
        for (const auto& [state, track] : cluster.atLeast) {
            const std::int32_t deepest = cluster.atLeast.rbegin()->first;
            addLayer(row, track, {SpanStyle::Idle, deepest > 0 ? float(state) / float(deepest) : 1.0F},
                     fmt::format("All its CPUs in {} or deeper", stateTitle(query.options, state)));
        }

        addLayer(row, cluster.unknown, {SpanStyle::Unknown}, "The state of one of its CPUs is unknown");
        derived.entries.push_back({std::move(row), firstCpuRow});
    }
}

Legend namedLegend(Legend legend, const std::string& name, const std::string& title)
{
    legend.label = [name](const Span&) -> const std::string& { return name; };
    legend.describe = [unnamed = legend.describe, title](const Span& stay) {
        Description description = unnamed(stay);
        description.title = "Idle, in " + title;
        return description;
    };
    return legend;
}

void nameIdleStates(const Query& query, DerivedRows& derived)
{
    const auto described = parseIdleStates(query.options.text(idleStatesOption));
    for (const auto& [id, cpu] : kernelRecords(query.trace).cpus) {
        for (const auto& [state, track] : cpu.power.states) {
            const std::string name = idleStateAt(described, state).name;
            if (name.empty() || !cpu.idleRow)
                continue;
            Row& row = derived.relabelled.try_emplace(*cpu.idleRow, query.trace.rows[*cpu.idleRow]).first->second;
            if (const auto layer = std::ranges::find(row.layers, track, &Layer::track); layer != row.layers.end())
                layer->legend =
                    &derived.legends.emplace_back(namedLegend(*layer->legend, name, stateTitle(query.options, state)));
        }
    }
}

} // namespace

std::shared_ptr<const DerivedRows> deriveRows(const Query& query)
{
    auto derived = std::make_shared<DerivedRows>();
    if (isKernelTrace(query.trace))
        nameIdleStates(query, *derived);
    if (isKernelTrace(query.trace) && hasIdleEvents(query.trace) && kernelRecords(query.trace).cpus.size() > 1) {
        try {
            addClusters(query, *derived);
        } catch (const UsageError& error) {
            derived->failure = fmt::format("The clusters have no row: {}", error.what());
        }
    }
    if (query.trace.hasCalls())
        addStrips(query, *derived);
    return derived;
}

std::string scenarioColourName(std::uint64_t shape)
{
    return fmt::format("{:016x}", shape);
}

} // namespace tickscope
