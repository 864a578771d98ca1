#include "trackers/slices/asyncspans.h"

#include <algorithm>
#include <fmt/format.h>
#include <optional>
#include <utility>

namespace tickscope {

namespace {

/// The begins that wait for their ends, by their indexes.
class OpenSpans {
public:
    explicit OpenSpans(std::size_t edges)
        : m_isOpen(edges)
    {
    }

    bool isOpen(std::size_t index) const { return m_isOpen[index]; }

    void open(const AsyncSpans::Edge& begin, std::size_t index)
    {
        m_isOpen[index] = true;
        m_stacks[{begin.key, emptyName}].push_back(index);
        if (begin.name != emptyName)
            m_stacks[{begin.key, begin.name}].push_back(index);
    }

    std::optional<std::size_t> close(const AsyncSpans::Edge& end)
    {
        const auto newest = newestOpen({end.key, end.name});
        if (!newest)
            return std::nullopt;
        m_isOpen[*newest] = false;

        // Stacks that this empties are dropped, as most keys never come back.
        newestOpen({end.key, end.name});
        newestOpen({end.key, emptyName});
        return newest;
    }

private:
    using Key = std::pair<std::uint64_t, NameId>;

    /// A span is on two stacks, and leaves one only once it is found closed on top.
    std::optional<std::size_t> newestOpen(const Key& key)
    {
        const auto found = m_stacks.find(key);
        if (found == m_stacks.end())
            return std::nullopt;
        std::vector<std::size_t>& stack = found->second;
        while (!stack.empty() && !m_isOpen[stack.back()])
            stack.pop_back();
        if (!stack.empty())
            return stack.back();
        m_stacks.erase(found);
        return std::nullopt;
    }

    std::vector<bool> m_isOpen;
    std::map<Key, std::vector<std::size_t>> m_stacks;
};

} // namespace

std::map<std::int64_t, AsyncSpans::ByName> AsyncSpans::pair(TraceBuilder& trace)
{
    std::map<std::int64_t, ByName> spans;
    const auto addSpan = [&](const Edge& begin, Nanos end, bool isMatched) {
        const NameId title = begin.title != emptyName ? begin.title : begin.name;
        spans[begin.owner][trace.names()[begin.name]].append(AsyncSpan{{begin.time, end}, title, isMatched}.toSpan());
    };

    std::ranges::stable_sort(m_edges, {}, &Edge::time);
    OpenSpans open(m_edges.size());
    for (std::size_t index = 0; index < m_edges.size(); ++index) {
        const Edge& edge = m_edges[index];
        if (edge.isBegin)
            open.open(edge, index);
        else if (const auto begin = open.close(edge))
            addSpan(m_edges[*begin], edge.time, true);
        else
            trace.problems().note(problem::unmatchedEnd, 0, "an async span ends that never began", edge.time);
    }

    for (std::size_t index = 0; index < m_edges.size(); ++index) {
        if (!open.isOpen(index))
            continue;
        const Edge& begin = m_edges[index];
        trace.problems().note(problem::unmatchedStart, 0, "an async span has no end, and is only a tick", begin.time);
        addSpan(begin, begin.time, false);
    }
    return spans;
}

void addLaneRows(TraceBuilder& trace, const Row& model, Column<Span> spans, const Legend* legend)
{
    // Past a few lanes, the rest share a row.
    constexpr std::size_t mostRows = 4;
    std::size_t count = 0;
    for (SpanTrack& lane : packIntoLanes(std::move(spans))) {
        ++count;
        if (count <= mostRows) {
            Row row = model;
            if (count > 1)
                row.name += fmt::format(" (lane {})", count);
            trace.addRow(std::move(row));
        }

        trace.draft().rows.back().layers.push_back({&trace.addSpans(std::move(lane)), legend});
    }
}

} // namespace tickscope
