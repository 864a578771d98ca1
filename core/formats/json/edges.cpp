#include "formats/json/edges.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>
#include <unordered_map>

namespace tickscope::json {

namespace {

/// The order of the edges that share a stamp.
enum class Turn : std::uint8_t { LastInstantChild, End, Begin, Instant };

/// Sorts by time. Where stamps are equal, the pairs that the file's own order makes decide: what began earlier ends
/// first, and what lasts longest begins first.
void sortEdges(std::vector<Edge>& edges)
{
    if (std::ranges::is_sorted(edges, {}, &Edge::time))
        return;

    std::vector<std::optional<Nanos>> partnerTimes(edges.size());
    std::vector<std::optional<std::size_t>> parents(edges.size());
    std::vector<std::size_t> open;
    for (std::size_t index = 0; index < edges.size(); ++index) {
        if (!edges[index].isBegin && !open.empty() && edges[open.back()].time <= edges[index].time) {
            partnerTimes[index] = edges[open.back()].time;
            partnerTimes[open.back()] = edges[index].time;
            open.pop_back();
        }
        if (!open.empty())
            parents[index] = open.back();
        if (edges[index].isBegin)
            open.push_back(index);
    }

    std::vector<Turn> turns(edges.size());
    for (std::size_t index = 0; index < edges.size(); ++index) {
        const Edge& edge = edges[index];
        const auto parent = parents[index];
        const bool parentEndsHere = parent && partnerTimes[*parent] == edge.time && turns[*parent] != Turn::Instant;
        if (partnerTimes[index] == edge.time)
            turns[index] = parentEndsHere ? Turn::LastInstantChild : Turn::Instant;
        else
            turns[index] = edge.isBegin ? Turn::Begin : Turn::End;
    }

    std::vector<std::size_t> order(edges.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t index) {
        return std::tuple(edges[index].time, turns[index], -partnerTimes[index].value_or(Slice::unclosed));
    });
    std::vector<Edge> sorted;
    sorted.reserve(edges.size());
    for (const std::size_t index : order)
        sorted.push_back(edges[index]);
    edges = std::move(sorted);
}

class Pairer {
public:
    Pairer(Column<Slice>& slices, Trace& trace)
        : m_slices(slices)
        , m_trace(trace)
    {
    }

    void begin(const Edge& edge)
    {
        constexpr std::uint32_t depthMask = 0x7fffffff;
        const NameId name = edge.name != emptyName ? edge.name : m_trace.names.intern(unnamedCall);
        m_slices.append({edge.time, Slice::unclosed, name, std::uint32_t(m_open.size()) & depthMask});
        m_open.push_back({m_slices.size() - 1, edge.line});
        ++m_openCounts[name];
    }

    void end(const Edge& edge)
    {
        const bool namesOpenSlice = edge.name != emptyName && m_openCounts[edge.name] > 0;
        if (!namesOpenSlice && endCutOff(edge))
            return;
        if (m_open.empty()) {
            m_trace.problems.note(problem::unmatchedExit, edge.line, "a slice ends that never began", edge.time);
            return;
        }
        if (namesOpenSlice && endBeneathSimultaneous(edge))
            return;

        while (namesOpenSlice && innermost().name != edge.name) {
            m_cutOff[innermost().name].push_back(m_open.back());
            innermost().isCutOff = 1;
            close(m_open.size() - 1, edge.time);
        }
        close(m_open.size() - 1, edge.time);
    }

    /// Returns whether each end closed the innermost slice, or else all those within its own.
    bool finish()
    {
        for (const auto& [name, slices] : m_cutOff) {
            m_open.insert(m_open.end(), slices.begin(), slices.end());
            for (const auto& [index, line] : slices)
                m_trace.problems.addLoss(
                    Loss::ofExit(problem::incompleteCall, m_slices[index].start, line, Loss::Of::Calls));
        }
        std::ranges::sort(m_open, {}, &Open::slice);
        for (const auto& [index, line] : m_open)
            m_trace.problems.note(
                problem::incompleteCall, line,
                fmt::format("{} has no end, and is in no statistic", m_trace.names[m_slices[index].name]),
                m_slices[index].start);
        return m_isInOrder;
    }

private:
    struct Open {
        std::size_t slice;
        std::uint64_t line;
    };

    Slice& innermost() { return m_slices[m_open.back().slice]; }

    void close(std::size_t place, Nanos time)
    {
        Slice& slice = m_slices[m_open[place].slice];
        slice.end = time;
        --m_openCounts[slice.name];
        m_open.erase(m_open.begin() + std::ptrdiff_t(place));
    }

    /// An end that comes after its parent's must not close another slice. With the same stamp, it is merely misplaced.
    bool endCutOff(const Edge& edge)
    {
        const auto found = m_cutOff.find(edge.name);
        if (found == m_cutOff.end() || found->second.empty())
            return false;
        Slice& slice = m_slices[found->second.back().slice];
        if (slice.end == edge.time)
            slice.isCutOff = 0;
        else
            m_trace.problems.note(
                problem::incompleteCall, edge.line,
                fmt::format("{} ends after the slice around it, and is in no statistic", m_trace.names[slice.name]),
                slice.start);
        found->second.pop_back();
        return true;
    }

    /// Edges with one stamp can come in any order, so the slices on top of the named one may only just have begun, or
    /// may have begun with it and be its parents.
    bool endBeneathSimultaneous(const Edge& edge)
    {
        constexpr std::size_t mostSearched = 64;
        const Nanos innermostStart = innermost().start;
        for (std::size_t place = m_open.size(); place-- > 0 && m_open.size() - place <= mostSearched;) {
            const Slice& slice = m_slices[m_open[place].slice];
            if (slice.name == edge.name && (slice.start == innermostStart || innermostStart == edge.time)) {
                m_isInOrder = m_isInOrder && place + 1 == m_open.size();
                close(place, edge.time);
                return true;
            }
            if (slice.start != innermostStart)
                break;
        }
        return false;
    }

    Column<Slice>& m_slices;
    Trace& m_trace;
    std::vector<Open> m_open;
    std::unordered_map<NameId, std::size_t> m_openCounts;
    /// By name: those that an outer slice's end closed, and whose own end has not come.
    std::unordered_map<NameId, std::vector<Open>> m_cutOff;
    bool m_isInOrder = true;
};

} // namespace

bool pairEdges(std::vector<Edge> edges, Column<Slice>& slices, Trace& trace)
{
    sortEdges(edges);
    Pairer pairer(slices, trace);
    for (const Edge& edge : edges) {
        if (edge.isBegin)
            pairer.begin(edge);
        else
            pairer.end(edge);
    }
    return pairer.finish();
}

} // namespace tickscope::json
