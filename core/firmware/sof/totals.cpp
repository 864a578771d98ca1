#include "firmware/sof/totals.h"

#include <fmt/format.h>

#include <cmath>
#include <map>

namespace tickscope::sof {

namespace {

using Members = std::vector<const Component*>;

/// Where one component goes from one window to the next. Before its first and after its last, it has no record.
struct Edge {
    Nanos time = 0;
    const PerfRecord* before = nullptr;
    const PerfRecord* after = nullptr;
};

/// Of all members, in the order of time.
std::vector<Edge> edgesOf(const Members& members)
{
    std::vector<Edge> edges;
    for (const Component* component : members) {
        const std::size_t first = edges.size();
        component->forEachWindow([&](TimeRange window, const PerfRecord& record) {
            if (edges.size() == first || edges.back().time != window.begin)
                edges.push_back({window.begin});
            edges.back().after = &record;
            edges.push_back({window.end, &record});
        });
    }
    std::ranges::stable_sort(edges, {}, &Edge::time);
    return edges;
}

/// Edges that are no further apart than this count as one. Components log the same window a moment apart, and in
/// between a sum would mix that window with the next, which is a load that never happened.
Nanos toleranceOf(const Members& members)
{
    constexpr Nanos tolerancesInWindow = 16;
    Nanos shortestWindow = limits::offset;
    for (const Component* component : members) {
        for (const PerfRecord& record : component->records)
            shortestWindow = std::min(shortestWindow, record.windowLength());
    }
    return shortestWindow / tolerancesInWindow;
}

const CounterTrack& addSum(const std::vector<Edge>& edges, Nanos tolerance, double (PerfRecord::*mcps)() const,
                           TraceBuilder& trace)
{
    // Rounding hides the error that a running sum gathers.
    constexpr double precision = 1e9;
    CounterTrack& track = trace.addCounter();
    Number load = 0;
    int active = 0;
    for (auto edge = edges.begin(); edge != edges.end();) {
        const Nanos latest = edge->time + tolerance;
        for (; edge != edges.end() && edge->time <= latest; ++edge) {
            load -= edge->before ? (edge->before->*mcps)() : 0;
            load += edge->after ? (edge->after->*mcps)() : 0;
            active += int(edge->after != nullptr) - int(edge->before != nullptr);
        }
        if (active > 0)
            track.append(std::prev(edge)->time, std::round(double(load) * precision) / precision);
        else
            track.appendEnd(std::prev(edge)->time);
    }
    return track;
}

void addTotal(Total total, const Members& members, RowId group, Records& records, TraceBuilder& trace)
{
    const std::vector<Edge> edges = edgesOf(members);
    const Nanos tolerance = toleranceOf(members);
    const auto addRow = [&](std::string_view what, double (PerfRecord::*mcps)() const) {
        return trace.addRow({.kind = totalRow,
                             .name = fmt::format("{} {}", total.name, what),
                             .parent = group,
                             .counter = &addSum(edges, tolerance, mcps, trace),
                             .unit = ValueUnit::Mcps,
                             .looksBack = true});
    };
    total.componentCount = members.size();
    total.averageRow = addRow("average", &PerfRecord::averageMcps);
    total.peakRow = addRow("peak", &PerfRecord::peakMcps);
    records.totals.push_back(std::move(total));
}

} // namespace

void addTotals(Records& records, TraceBuilder& trace)
{
    Members all;
    std::map<std::uint32_t, Members> byCore;
    std::map<std::uint32_t, Members> byPipeline;
    for (const Component& component : records.components) {
        all.push_back(&component);
        byPipeline[component.pipeline].push_back(&component);
        if (component.core)
            byCore[*component.core].push_back(&component);
    }
    if (all.empty())
        return;

    // A core's total that lacks a component would say that a load fits which does not.
    const bool knowsEveryCore =
        std::ranges::all_of(all, [](const Component* component) { return component->core.has_value(); });
    if (!knowsEveryCore)
        byCore.clear();

    const RowId group = trace.addGroup("Totals");
    for (const auto& [core, members] : byCore)
        addTotal({Total::Kind::Core, fmt::format("core {}", core)}, members, group, records, trace);
    if (byCore.size() != 1)
        addTotal({Total::Kind::All, "all cores"}, all, group, records, trace);
    for (const auto& [pipeline, members] : byPipeline)
        addTotal({Total::Kind::Pipeline, fmt::format("pipeline {}", pipeline)}, members, group, records, trace);
}

} // namespace tickscope::sof
