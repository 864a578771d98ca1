#include "firmware/sof/totals.h"

#include <cmath>
#include <fmt/format.h>
#include <map>

namespace tickscope::sof {

namespace {

using Members = std::vector<const Component*>;

/// Where one component's window begins or ends.
struct Edge {
    Nanos time = 0;
    /// What it adds to the load, and to the number of components that have one.
    double load = 0;
    int active = 0;
};

const CounterTrack& addSum(const Members& members, double (PerfRecord::*mcps)() const, TraceBuilder& trace)
{
    std::vector<Edge> edges;
    Nanos shortestWindow = limits::offset;
    for (const Component* component : members) {
        component->forEachWindow([&](TimeRange window, const PerfRecord& record) {
            edges.push_back({window.begin, (record.*mcps)(), 1});
            edges.push_back({window.end, -(record.*mcps)(), -1});
            shortestWindow = std::min(shortestWindow, record.windowLength());
        });
    }
    std::ranges::stable_sort(edges, {}, &Edge::time);

    // Components log one window a moment apart. In between, the sum would mix it with the next, which never happened.
    const Nanos moment = shortestWindow / 16;
    constexpr Number precision = 1e9;
    CounterTrack& track = trace.addCounter();
    Number load = 0;
    int active = 0;
    for (auto edge = edges.begin(); edge != edges.end();) {
        const Nanos latest = edge->time + moment;
        for (; edge != edges.end() && edge->time <= latest; ++edge) {
            load += edge->load;
            active += edge->active;
        }
        if (active > 0)
            track.append(std::prev(edge)->time, double(std::round(load * precision) / precision));
        else
            track.appendEnd(std::prev(edge)->time);
    }
    return track;
}

void addTotal(Total total, const Members& members, RowId group, Records& records, TraceBuilder& trace)
{
    const auto addRow = [&](std::string_view what, double (PerfRecord::*mcps)() const) {
        return trace.addRow({.kind = totalRow,
                             .name = fmt::format("{} {}", total.name, what),
                             .parent = group,
                             .counter = &addSum(members, mcps, trace),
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
        addTotal({"core", fmt::format("core {}", core)}, members, group, records, trace);
    if (byCore.size() != 1)
        addTotal({"all", "all cores"}, all, group, records, trace);
    for (const auto& [pipeline, members] : byPipeline)
        addTotal({"pipeline", fmt::format("pipeline {}", pipeline)}, members, group, records, trace);
}

} // namespace tickscope::sof
