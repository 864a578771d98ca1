#include "firmware/sof/totals.h"

#include <cmath>
#include <fmt/format.h>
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

/// Components log one window a moment apart. In between, a sum would mix it with the next, which never happened.
Nanos momentOf(const Members& members)
{
    Nanos shortestWindow = limits::offset;
    for (const Component* component : members) {
        for (const PerfRecord& record : component->records)
            shortestWindow = std::min(shortestWindow, record.windowLength());
    }
    return shortestWindow / 16;
}

const CounterTrack& addSum(const std::vector<Edge>& edges, Nanos moment, double (PerfRecord::*mcps)() const,
                           TraceBuilder& trace)
{
    constexpr double precision = 1e9;
    CounterTrack& track = trace.addCounter();
    Number load = 0;
    int active = 0;
    for (auto edge = edges.begin(); edge != edges.end();) {
        const Nanos latest = edge->time + moment;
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
    const Nanos moment = momentOf(members);
    const auto addRow = [&](std::string_view what, double (PerfRecord::*mcps)() const) {
        return trace.addRow({.kind = totalRow,
                             .name = fmt::format("{} {}", total.name, what),
                             .parent = group,
                             .counter = &addSum(edges, moment, mcps, trace),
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
