#include "trackers/system/activitytracker.h"

#include "base/sorting.h"

#include <fmt/format.h>

#include <algorithm>

namespace tickscope::kernel {

namespace {

/// A span that has ended, until finish() has held it against the gaps.
struct ClosedSpan : Interval {
    CpuId cpu = 0;
    /// Whether it is known to have been on that CPU throughout, so that no other's gap bears on it.
    bool staysOnCpu = false;

    static ClosedSpan from(const Span& span) { return {{span.start, span.end}, CpuId(span.detail), span.value != 0}; }
    Span toSpan() const { return {start, end, staysOnCpu ? 1U : 0U, cpu}; }
};

bool isPerThread(Pairing pairing)
{
    return pairing == Pairing::PerThread || pairing == Pairing::NestedPerThread;
}

SpanTrack coveredBy(Column<Span>& spans)
{
    sortStably(spans, &Span::start);
    SpanTrack covered;
    for (const Span& span : spans)
        covered.appendMerging(span);
    return covered;
}

} // namespace

ActivityTracker::Key ActivityTracker::keyOf(const Context& context, const SpanEdge& edge)
{
    Key key{.kind = edge.kind, .pairing = edge.pairing, .key = edge.key};
    // All idle tasks have pid 0, so each goes by its CPU.
    if (isPerThread(edge.pairing))
        key.owner = context.pid != 0 ? context.pid : -1 - context.cpu;
    key.isInInterrupt = edge.pairing == Pairing::PerThread && context.level != Level::Task;
    return key;
}

std::uint32_t ActivityTracker::addLink(const Open& open)
{
    if (m_freeLink == none) {
        m_links.append({open});
        return std::uint32_t(m_links.size() - 1);
    }
    const std::uint32_t link = std::exchange(m_freeLink, m_links[m_freeLink].next);
    m_links[link] = {open};
    return link;
}

ActivityTracker::Open ActivityTracker::takeFirst(Chain& chain)
{
    const std::uint32_t link = chain.first;
    chain.first = std::exchange(m_links[link].next, m_freeLink);
    m_freeLink = link;
    return m_links[link].open;
}

void ActivityTracker::add(const Event& event, const SpanEdge& edge)
{
    const Key key = keyOf(event.context, edge);
    if (edge.edge == Edge::End) {
        end(key, event, edge);
        return;
    }

    if (edge.kind == Kind::Marker)
        m_markers.noteBegin(edge.row, edge.owner);
    else
        m_builder.activityOf(edge.kind, edge.row);
    begin(m_open[key], event, edge);
}

void ActivityTracker::begin(Chain& chain, const Event& event, const SpanEdge& edge)
{
    if (chain.first != none && edge.pairing == Pairing::Hold)
        return;
    if (chain.first != none && edge.pairing == Pairing::PerThread)
        leaveUnmatched(takeFirst(chain));

    const std::uint32_t link = addLink({event.time, edge.row, edge.kind, event.context.cpu, event.line});
    if (chain.first == none)
        chain = {link, link};
    else if (edge.pairing == Pairing::Queue)
        m_links[std::exchange(chain.last, link)].next = link;
    else
        m_links[link].next = std::exchange(chain.first, link);
}

void ActivityTracker::end(const Key& key, const Event& event, const SpanEdge& edge)
{
    auto entry = m_open.find(key);
    if (entry == m_open.end()) {
        const std::string message =
            fmt::format("the end of a {} span has no start, and was ignored", kindName(edge.kind));
        m_builder.trace().problems().note(problem::unmatchedEnd, event.line, message, event.time);
        return;
    }

    const Open matched = takeFirst(entry.value());
    close(matched, event.time, isPerThread(edge.pairing) && matched.cpu == event.context.cpu);
    // By its key, as erasing by an iterator would search the table for the next entry.
    if (entry->second.first == none)
        m_open.erase(key);
}

void ActivityTracker::close(const Open& open, Nanos end, bool staysOnCpu)
{
    if (open.kind == Kind::Marker) {
        m_markers.add({{open.start, end}, open.name, open.cpu, true});
        return;
    }
    const ClosedSpan span{{open.start, end}, open.cpu, staysOnCpu};
    m_closed[m_builder.knownActivityOf(open.name)].append(span.toSpan());
}

void ActivityTracker::noteUnmatched(const Open& open)
{
    TraceBuilder& trace = m_builder.trace();
    const std::string message = fmt::format("{} has no certain end, and takes no time", trace.names()[open.name]);
    trace.problems().note(problem::unmatchedStart, open.line, message, open.start);
}

void ActivityTracker::leaveUnmatched(const Open& open)
{
    noteUnmatched(open);
    if (open.kind == Kind::Marker)
        m_markers.add({{open.start, open.start}, open.name, open.cpu});
    else
        m_builder.addTick(m_builder.knownActivityOf(open.name), open.start, open.cpu);
}

void ActivityTracker::finish(Nanos end)
{
    finishOpen(end);
    finishMarkers();
    for (auto& [id, closed] : m_closed)
        addLanes(id, std::move(closed));
}

void ActivityTracker::finishOpen(Nanos end)
{
    // The problems name the first that they are told of, which must not depend on the order of a hash table.
    std::vector<std::pair<Key, Open>> opens;
    for (const auto& [key, chain] : m_open) {
        for (std::uint32_t link = chain.first; link != none; link = m_links[link].next)
            opens.emplace_back(key, m_links[link].open);
    }
    std::ranges::stable_sort(opens, {}, [](const auto& entry) { return std::tie(entry.first, entry.second.start); });

    for (const auto& [key, open] : opens) {
        if (key.pairing != Pairing::Hold) {
            leaveUnmatched(open);
            continue;
        }
        close(open, end, false);
        m_builder.activity(m_builder.knownActivityOf(open.name)).stillHeldSince = open.start;
    }
}

void ActivityTracker::finishMarkers()
{
    const SpanTrack& gaps = m_builder.records().gaps;
    const auto isInDoubt = [&](const MarkerSpan& span) {
        const bool meetsGap = !gaps.empty() && gaps.cutsInto(span.range());
        if (meetsGap)
            noteUnmatched({span.start, span.name, Kind::Marker, span.cpu, 0});
        return meetsGap;
    };

    for (const MarkerSpan& span : m_markers.finish(isInDoubt)) {
        const ActivityId id = m_builder.knownActivityOf(span.name);
        if (span.isMatched)
            m_closed[id].append(ClosedSpan{{span.start, span.end}, span.cpu}.toSpan());
        else
            m_builder.addTick(id, span.start, span.cpu);
    }
}

void ActivityTracker::addLanes(ActivityId id, Column<Span> closed)
{
    Activity& activity = m_builder.activity(id);

    // The end after a gap may belong to a start that was lost.
    closed.removeIf([&](const Span& stored) {
        const ClosedSpan span = ClosedSpan::from(stored);
        const SpanTrack& gaps = span.staysOnCpu ? m_builder.cpu(span.cpu).gaps.untyped() : m_builder.records().gaps;
        const bool isDoubtful = gaps.cutsInto(span.range());
        if (isDoubtful) {
            noteUnmatched({span.start, activity.name, activity.kind, span.cpu, 0});
            m_builder.addTick(id, span.start, span.cpu);
        }
        return isDoubtful;
    });
    for (Span& span : closed)
        span = ActivitySpan{{span.start, span.end}, id, ClosedSpan::from(span).cpu}.toSpan();

    TraceBuilder& trace = m_builder.trace();
    if (activity.kind == Kind::Power)
        activity.inUse = trace.addTrack(coveredBy(closed));
    for (SpanTrack& lane : packIntoLanes(std::move(closed)))
        activity.lanes.push_back({trace.addTrack<ActivitySpan>(std::move(lane))});
}

} // namespace tickscope::kernel
