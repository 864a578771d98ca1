#include "trackers/slices/asyncspans.h"

#include "base/hashmap.h"
#include "base/sorting.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace tickscope {

namespace {

constexpr std::size_t mostRowsOfLanes = 4;

using Edge = AsyncSpans::Edge;
using ByOwner = std::map<std::int64_t, std::vector<AsyncSpans::Named>>;

/// A stack of begins for each key, by their indexes. A begin that was closed leaves only once it is found on top.
class BeginStacks {
public:
    struct Key {
        std::uint64_t key;
        NameId name;

        bool operator==(const Key&) const = default;
        std::size_t hash() const { return scatter(key, name); }
    };

    explicit BeginStacks(const std::vector<bool>& isOpen)
        : m_isOpen(isOpen)
    {
    }

    void push(const Key& key, std::uint32_t begin)
    {
        const auto [top, isNew] = m_tops.try_emplace(key, begin);
        if (!isNew)
            m_beneath[begin] = std::exchange(top.value(), begin);
    }

    /// Takes the newest that is open off its stack.
    std::optional<std::uint32_t> pop(const Key& key)
    {
        for (auto top = m_tops.find(key); top != m_tops.end(); top = m_tops.find(key)) {
            const std::uint32_t begin = top->second;
            if (const auto beneath = m_beneath.find(begin); beneath != m_beneath.end()) {
                top.value() = beneath->second;
                m_beneath.erase(begin);
            } else {
                m_tops.erase(key);
            }
            if (m_isOpen[begin])
                return begin;
        }
        return std::nullopt;
    }

private:
    const std::vector<bool>& m_isOpen;
    HashMap<Key, std::uint32_t> m_tops;
    HashMap<std::uint32_t, std::uint32_t> m_beneath;
};

/// The begins that wait for their ends.
class OpenSpans {
public:
    explicit OpenSpans(const Column<Edge>& edges)
        : m_edges(edges)
        , m_isOpen(edges.size())
        , m_hasUnnamedEnds(
              std::ranges::any_of(edges, [](const Edge& edge) { return !edge.isBegin && edge.name == emptyName; }))
    {
    }

    bool isOpen(std::size_t index) const { return m_isOpen[index]; }

    void open(std::uint32_t index)
    {
        const Edge& begin = m_edges[index];
        m_isOpen[index] = true;
        if (begin.name != emptyName)
            m_byName.push({begin.key, begin.name}, index);
        if (m_hasUnnamedEnds)
            m_byKey.push({begin.key, emptyName}, index);
    }

    std::optional<std::uint32_t> close(const Edge& end)
    {
        BeginStacks& stacks = end.name != emptyName ? m_byName : m_byKey;
        const auto begin = stacks.pop({end.key, end.name});
        if (begin)
            m_isOpen[*begin] = false;
        return begin;
    }

private:
    const Column<Edge>& m_edges;
    std::vector<bool> m_isOpen;
    bool m_hasUnnamedEnds;
    BeginStacks m_byName{m_isOpen};
    BeginStacks m_byKey{m_isOpen};
};

/// Says which of its owner's rows the span of a begin is on.
class RowChoice {
public:
    RowChoice(const Column<Edge>& edges, const NameTable& names)
    {
        for (const Edge& edge : edges) {
            if (edge.isBegin)
                m_spans.try_emplace({edge.owner, edge.name}, nullptr);
        }

        std::map<std::int64_t, std::vector<NameId>> namesByOwner;
        for (const auto& [key, spans] : m_spans)
            namesByOwner[key.owner].push_back(key.name);
        for (auto& [owner, own] : namesByOwner)
            addRows(owner, own, names);
    }

    Column<Span>& spansOf(const Edge& begin) { return *m_spans.at({begin.owner, begin.name}); }
    ByOwner take() { return std::move(m_rows); }

private:
    struct Key {
        std::int64_t owner;
        NameId name;

        bool operator==(const Key&) const = default;
        std::size_t hash() const { return scatter(owner, name); }
    };

    void addRows(std::int64_t owner, std::vector<NameId>& own, const NameTable& names)
    {
        std::vector<AsyncSpans::Named>& rows = m_rows[owner];
        if (sharesAsyncLanes({.ofTrace = m_spans.size(), .ofProcess = own.size()})) {
            rows.push_back({"async spans"});
            for (const NameId name : own)
                m_spans.at({owner, name}) = &rows.front().spans;
            return;
        }

        std::ranges::sort(own, {}, [&](NameId name) { return names[name]; });
        rows.resize(own.size());
        for (std::size_t index = 0; index < own.size(); ++index) {
            rows[index].name = names[own[index]];
            m_spans.at({owner, own[index]}) = &rows[index].spans;
        }
    }

    HashMap<Key, Column<Span>*> m_spans;
    ByOwner m_rows;
};

} // namespace

ByOwner AsyncSpans::pair(TraceBuilder& trace)
{
    RowChoice rows(m_edges, trace.names());
    const auto addSpan = [&](const Edge& begin, Nanos end, bool isMatched) {
        const NameId title = begin.title != emptyName ? begin.title : begin.name;
        rows.spansOf(begin).append(AsyncSpan{{begin.time, end}, title, isMatched}.toSpan());
    };

    const Column<std::uint64_t> order = stableOrderOf(m_edges, &Edge::time);
    OpenSpans open(m_edges);
    for (const std::uint64_t index : order) {
        const Edge& edge = m_edges[index];
        if (edge.isBegin)
            open.open(std::uint32_t(index));
        else if (const auto begin = open.close(edge))
            addSpan(m_edges[*begin], edge.time, true);
        else
            trace.problems().note(problem::unmatchedEnd, 0, "an async span ends that never began", edge.time);
    }

    for (const std::uint64_t index : order) {
        if (!open.isOpen(index))
            continue;
        const Edge& begin = m_edges[index];
        trace.problems().note(problem::unmatchedStart, 0, "an async span has no end, and is only a tick", begin.time);
        addSpan(begin, begin.time, false);
    }
    m_edges = {};
    return rows.take();
}

bool sharesAsyncLanes(AsyncNameCounts names)
{
    return names.ofTrace > mostAsyncNamesWithRows && names.ofProcess > mostRowsOfLanes;
}

RowId LaneRows::add(Layer lane)
{
    ++m_lanes;
    if (m_lanes <= mostRowsOfLanes) {
        Row row = m_model;
        if (m_lanes > 1)
            row.name += fmt::format(" (lane {})", m_lanes);
        m_trace.addRow(std::move(row));
    }

    std::vector<Row>& rows = m_trace.draft().rows;
    rows.back().layers.push_back(lane);
    return RowId(rows.size() - 1);
}

void addLaneRows(TraceBuilder& trace, const Row& model, Column<Span> spans, const Legend* legend)
{
    LaneRows rows(trace, model);
    for (SpanTrack& lane : packIntoLanes(std::move(spans)))
        rows.add({&trace.addSpans(std::move(lane)), legend});
}

} // namespace tickscope
