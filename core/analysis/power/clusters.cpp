#include "analysis/power/clusters.h"

#include "analysis/kernel/common.h"
#include "base/limits.h"
#include "base/sharedresults.h"
#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>
#include <string_view>

namespace tickscope {

using namespace kernel;

namespace {

const std::vector<TableColumn> columns{{"cluster", Unit::Text, Role::Key},
                                       {"state", Unit::Id, Role::Key},
                                       {"time_us", Unit::Duration, Role::Sum},
                                       {"pct", Unit::Percent, Role::Sum},
                                       {"entries", Unit::Count, Role::Sum}};

/// "0-3 4,6".
std::vector<std::vector<CpuId>> parseGroups(std::string_view text)
{
    std::vector<std::vector<CpuId>> groups;
    for (const std::string_view group : split(text, ' ')) {
        std::set<CpuId> cpus;
        for (const std::string_view item : group.empty() ? std::vector<std::string_view>() : split(group, ',')) {
            const auto first = parseInteger<CpuId>(before(item, "-"));
            const auto last = parseInteger<CpuId>(after(item, "-").value_or(item));
            if (!first || !last || *first > *last || *last >= limits::cpus)
                throw UsageError(fmt::format("--cluster takes CPUs like 0-3 or 0,2, not '{}'", excerpt(group)));
            for (CpuId cpu = *first; cpu <= *last; ++cpu)
                cpus.insert(cpu);
        }

        if (!cpus.empty())
            groups.emplace_back(cpus.begin(), cpus.end());
    }

    return groups;
}

const OptionSpec clusterOption{.name = "cluster",
                               .type = OptionType::List,
                               .label = "Clusters",
                               .help =
                                   "A group of CPUs for cluster residency, like 0-3; repeatable. By default, all CPUs",
                               .check = [](std::string_view text) { parseGroups(text); },
                               .example = "0-3 4-7"};

std::string nameOf(const std::vector<CpuId>& cpus)
{
    std::string name;
    for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
        while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1)
            ++last;
        name += fmt::format("{}{}{}", first == 0 ? "" : ",", cpus[first],
                            last > first ? fmt::format("-{}", cpus[last]) : "");
    }

    return name;
}

/// The parts of `common` in which the CPU was at least that deep.
SpanTrack narrow(const SpanTrack& common, const CpuPower& power, std::int32_t state)
{
    // A CPU that is offline or suspended keeps its cluster from no state.
    std::vector<const SpanTrack*> deepEnough;
    for (auto deep = power.states.lower_bound(state); deep != power.states.end(); ++deep)
        deepEnough.push_back(deep->second);
    for (const auto& [name, track] : power.downtimes())
        deepEnough.push_back(track);

    Column<Span> parts;
    for (const SpanTrack* track : deepEnough) {
        for (const Span& span : common.spans()) {
            for (const Span& stay : track->touching(span.range())) {
                if (span.range().overlap(stay.range()) > 0)
                    parts.append({std::max(span.start, stay.start), std::min(span.end, stay.end)});
            }
        }
    }
    return unite(std::move(parts));
}

Cluster clusterOf(const Query& query, const std::vector<CpuId>& ids)
{
    static const CpuPower unobserved;
    const Span all{query.trace.range.begin, query.trace.range.end};
    std::vector<const CpuPower*> cpus;
    std::set<std::int32_t> states;
    Column<Span> unknown;
    for (const CpuId id : ids) {
        const auto cpu = kernelRecords(query.trace).cpus.find(id);
        const CpuPower& power =
            *cpus.emplace_back(cpu == kernelRecords(query.trace).cpus.end() ? &unobserved : &cpu->second.power);
        for (const auto& [state, track] : power.states)
            states.insert(state);
        for (const Span& span : power.unknownState ? power.unknownState.touching(all.range()) : std::span(&all, 1))
            unknown.append(span);
    }

    states.erase(activeState);

    Cluster cluster{.name = nameOf(ids), .unknown = unite(std::move(unknown))};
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
    }
    return cluster;
}

Table compute(const Query& query)
{
    const auto clusters = findClusters(query);
    const TimeRange range = query.range;
    Table table{.columns = columns,
                .note = "The time for which all the cluster's CPUs were at least that deep.",
                .owners = {clusters}};
    std::vector<Cells> rows;
    for (const Cluster& cluster : clusters->all) {
        for (const auto& [state, track] : cluster.atLeast)
            rows.push_back({cluster.name, integerCell(state), track.timeIn(range),
                            percentOf(track.timeIn(range), range.length()),
                            integerCell(track.beginningIn(range).size())});
        if (const Nanos unknown = cluster.unknown.timeIn(range); unknown > 0)
            rows.push_back({cluster.name, "unknown", unknown, percentOf(unknown, range.length()), integerCell(0)});
    }

    std::erase_if(rows, [](const Cells& cells) { return cells[2] == integerCell(0) && cells[4] == integerCell(0); });
    table.setRows(std::move(rows));
    return table;
}

} // namespace

std::shared_ptr<const Clusters> findClusters(const Query& query)
{
    const Records& records = kernelRecords(query.trace);
    auto groups = parseGroups(query.options.text(clusterOption));
    for (const auto& group : groups) {
        if (const auto missing = std::ranges::find_if(group, [&](CpuId cpu) { return !records.cpus.contains(cpu); });
            missing != group.end())
            throw UsageError(fmt::format("--cluster names cpu{}, of which the trace has no event", *missing));
    }

    if (groups.empty())
        groups = records.clusters;
    if (groups.empty() && hasIdleEvents(query.trace)) {
        groups.emplace_back();
        for (const auto& [id, cpu] : records.cpus)
            groups.back().push_back(id);
    }

    static SharedResults<std::pair<const Trace*, decltype(groups)>, Clusters> results;
    return results.get({&query.trace, groups}, [&] {
        auto clusters = std::make_shared<Clusters>(Clusters{query.trace.shared_from_this()});
        for (const auto& group : groups)
            clusters->all.push_back(clusterOf(query, group));
        return clusters;
    });
}

extern const Analysis clustersAnalysis{.name = "clusters",
                                       .title = "Clusters",
                                       .panel = "CPU power",
                                       .help = "the time that all CPUs of a group were at least that deep",
                                       .appliesTo = isKernelTrace,
                                       .hasData = hasIdleEvents,
                                       .compute = compute,
                                       .columns = columns,
                                       .options = {&clusterOption},
                                       .hint = idleHint};

} // namespace tickscope
