#include "analysis/power/clusters.h"

#include "analysis/kernel/common.h"
#include "base/sharedresults.h"
#include "base/text.h"
#include "model/kernel/machine.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>
#include <string_view>

namespace tickscope {

using namespace kernel;

namespace {

const TableColumns columns{
    {"cluster", {"Cluster", "The CPUs of the group"}, Unit::Text, Role::Key},
    {"state", {"C-state", "All its CPUs were in this state or a deeper one"}, Unit::Id, Role::Key},
    {"time_us", {"Time", "The time for which they were"}, Unit::Duration, Role::Sum},
    {"pct", {"Residency", "That time, as a share of the range"}, Unit::Percent, Role::Sum},
    {"entries", {"Entries", "How often they all got there"}, Unit::Count, Role::Sum}};

std::vector<CpuId> parseGroup(std::string_view group)
{
    if (auto cpus = parseCpuList(group))
        return std::move(*cpus);
    throw UsageError(fmt::format("--cluster takes CPUs like 0-3 or 0,2, not '{}'", excerpt(group)));
}

/// Reads groups of CPUs with spaces between them, like "0-3 4,6".
std::vector<std::vector<CpuId>> parseGroups(std::string_view text)
{
    std::vector<std::vector<CpuId>> groups;
    for (const std::string_view group : split(text, ' ')) {
        if (!group.empty())
            groups.push_back(parseGroup(group));
    }
    return groups;
}

const OptionSpec clusterOption{.name = "cluster",
                               .type = OptionType::List,
                               .label = "Clusters",
                               .help = "A group of CPUs for cluster residency, like 0-3; repeatable. By default, those "
                                       "that the trace names, or else all CPUs",
                               .check = [](std::string_view text) { parseGroups(text); },
                               .example = "0-3 4-7",
                               .valueName = "CPUS"};

/// A CPU of which the trace has no event has no states.
const CpuPower& powerOf(const Records& records, CpuId id)
{
    static const CpuPower unobserved;
    const auto cpu = records.cpus.find(id);
    return cpu == records.cpus.end() ? unobserved : cpu->second.power;
}

/// The parts of `common` in which the CPU was at least that deep.
SpanTrack narrow(const SpanTrack& common, const CpuPower& power, std::int32_t state)
{
    // A CPU that is offline or suspended keeps its cluster from no state.
    std::vector<const SpanTrack*> deepEnough;
    for (auto entry = power.states.lower_bound(state); entry != power.states.end(); ++entry)
        deepEnough.push_back(&entry->second.untyped());
    for (const Downtime& downtime : power.downtimes())
        deepEnough.push_back(&downtime.stays.untyped());

    const SpanTrack deep = uniteTracks(deepEnough);
    SpanTrack parts;
    for (const Span& span : common.all()) {
        for (const Span& stay : deep.touching(span.range())) {
            if (span.range().overlap(stay.range()) > 0)
                parts.appendMerging({std::max(span.start, stay.start), std::min(span.end, stay.end)});
        }
    }
    parts.finishWithoutGrid();
    return parts;
}

Cluster clusterOf(const Query& query, const std::vector<CpuId>& ids)
{
    const Span all{query.trace.range.begin, query.trace.range.end};
    std::vector<const CpuPower*> cpus;
    std::set<std::int32_t> states;
    Column<Span> unknown;
    for (const CpuId id : ids) {
        const CpuPower& power = powerOf(kernelRecords(query.trace), id);
        cpus.push_back(&power);
        for (const auto& [state, track] : power.states)
            states.insert(state);
        if (!power.unknownState.exists())
            unknown.append(all);
        for (const Stay& stay : power.unknownState.touching(all.range()))
            unknown.append({stay.start, stay.end});
    }

    states.erase(activeState);

    Cluster cluster{.cpus = ids, .name = cpuListText(ids), .unknown = unite(std::move(unknown))};

    // A state can only lie within the time of the shallower one, so each CPU and each state narrows the last result.
    SpanTrack everything;
    everything.append(all);
    const SpanTrack* shallower = &everything;
    for (const std::int32_t state : states) {
        SpanTrack& common = cluster.atLeast[state];
        for (const CpuPower* power : cpus) {
            query.progress.throwIfCancelled();
            common = narrow(*shallower, *power, state);
            shallower = &common;
        }
        // Otherwise the GUI thread would make it, for the first frame.
        common.grid();
    }
    return cluster;
}

/// The groups that the user gave, or else the trace's own, or else one of all its CPUs.
std::vector<std::vector<CpuId>> chooseGroups(const Query& query)
{
    const Records& records = kernelRecords(query.trace);
    auto groups = parseGroups(query.options.text(clusterOption));
    for (const auto& group : groups) {
        for (const CpuId cpu : group) {
            if (!records.cpus.contains(cpu))
                throw UsageError(fmt::format("--cluster names cpu{}, of which the trace has no event", cpu));
        }
    }

    if (groups.empty())
        groups = records.clusters;
    if (groups.empty() && hasIdleEvents(query.trace)) {
        groups.emplace_back();
        for (const auto& [id, cpu] : records.cpus)
            groups.back().push_back(id);
    }
    return groups;
}

Table compute(const Query& query)
{
    const auto clusters = findClusters(query);
    const TimeRange range = query.range;
    Table table{.columns = columns, .note = "The time for which all the cluster's CPUs were at least that deep."};
    std::vector<Cells> rows;
    for (const Cluster& cluster : clusters->all) {
        for (const auto& [state, track] : cluster.atLeast) {
            const Nanos time = track.timeIn(range);
            const std::size_t entries = track.beginningIn(range).size();
            if (time != 0 || entries != 0)
                rows.push_back(
                    {cluster.name, integerCell(state), time, percentOf(time, range.length()), integerCell(entries)});
        }
        if (const Nanos unknown = cluster.unknown.timeIn(range); unknown > 0)
            rows.push_back({cluster.name, "unknown", unknown, percentOf(unknown, range.length()), integerCell(0)});
    }

    table.setRows(std::move(rows));
    return table;
}

} // namespace

std::shared_ptr<const Clusters> findClusters(const Query& query)
{
    const std::vector<std::vector<CpuId>> groups = chooseGroups(query);

    static SharedResults<std::pair<const Trace*, std::vector<std::vector<CpuId>>>, Clusters> results;
    return results.get({&query.trace, groups}, [&] {
        auto clusters = std::make_shared<Clusters>(Clusters{query.trace.shared_from_this()});
        for (const auto& group : groups)
            clusters->all.push_back(clusterOf(query, group));
        return clusters;
    });
}

extern const Analysis clustersAnalysis{.name = "clusters",
                                       .title = "Clusters",
                                       .panel = &powerPanel,
                                       .help = "the time that all CPUs of a group were at least that deep",
                                       .appliesTo = isKernelTrace,
                                       .hasData = hasIdleEvents,
                                       .compute = compute,
                                       .columns = columns,
                                       .options = {&clusterOption},
                                       .hint = idleHint};

} // namespace tickscope
