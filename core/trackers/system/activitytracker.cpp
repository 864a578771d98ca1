#include "trackers/system/activitytracker.h"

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
    std::ranges::stable_sort(spans, {}, &Span::start);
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

void ActivityTracker::begin(std::list<Open>& open, const Event& event, const SpanEdge& edge)
{
    if (!open.empty() && edge.pairing == Pairing::Hold)
        return;
    if (!open.empty() && edge.pairing == Pairing::PerThread) {
        leaveUnmatched(open.back());
        open.pop_back();
    }
    open.push_back({event.time, m_builder.activityOf(edge.kind, edge.row), event.context.cpu, event.line});
}

void ActivityTracker::add(const Event& event, const SpanEdge& edge)
{
    const auto entry = m_open.try_emplace(keyOf(event.context, edge)).first;
    std::list<Open>& open = entry->second;
    if (edge.edge == Edge::Begin) {
        begin(open, event, edge);
        std::optional<Pid>& owner = m_builder.activity(m_builder.activityOf(edge.kind, edge.row)).owner;
        const bool isOfSeveralProcesses = owner && *owner != edge.owner;
        owner = isOfSeveralProcesses ? 0 : edge.owner;
        return;
    }

    if (open.empty()) {
        const std::string message =
            fmt::format("the end of a {} span has no start, and was ignored", kindName(edge.kind));
        m_builder.trace().problems().note(problem::unmatchedEnd, event.line, message, event.time);
    } else {
        const auto matched = edge.pairing == Pairing::Queue ? open.begin() : std::prev(open.end());
        const bool staysOnCpu = isPerThread(edge.pairing) && matched->cpu == event.context.cpu;
        close(*matched, event.time, staysOnCpu);
        open.erase(matched);
    }
    if (open.empty())
        m_open.erase(entry);
}

void ActivityTracker::close(const Open& open, Nanos end, bool staysOnCpu)
{
    m_closed[open.activity].append(ClosedSpan{{open.start, end}, open.cpu, staysOnCpu}.toSpan());
}

void ActivityTracker::leaveUnmatched(const Open& open)
{
    TraceBuilder& trace = m_builder.trace();
    m_builder.addTick(open.activity, open.start, open.cpu);
    const std::string_view name = trace.names()[m_builder.activity(open.activity).name];
    const std::string message = fmt::format("{} has no certain end, and takes no time", name);
    trace.problems().note(problem::unmatchedStart, open.line, message, open.start);
}

void ActivityTracker::finish(Nanos end)
{
    for (const auto& [key, opens] : m_open) {
        for (const Open& open : opens) {
            if (key.pairing != Pairing::Hold) {
                leaveUnmatched(open);
                continue;
            }
            close(open, end, false);
            m_builder.activity(open.activity).stillHeldSince = open.start;
        }
    }
    for (auto& [id, closed] : m_closed)
        addLanes(id, std::move(closed));
}

void ActivityTracker::addLanes(ActivityId id, Column<Span> closed)
{
    // The end after a gap may belong to a start that was lost.
    closed.removeIf([&](const Span& stored) {
        const ClosedSpan span = ClosedSpan::from(stored);
        const SpanTrack& gaps = span.staysOnCpu ? m_builder.cpu(span.cpu).gaps.untyped() : m_builder.records().gaps;
        const bool isDoubtful = gaps.cutsInto(span.range());
        if (isDoubtful)
            leaveUnmatched({span.start, id, span.cpu, 0});
        return isDoubtful;
    });
    for (Span& span : closed)
        span = ActivitySpan{{span.start, span.end}, id, ClosedSpan::from(span).cpu}.toSpan();

    TraceBuilder& trace = m_builder.trace();
    Activity& activity = m_builder.activity(id);
    if (activity.kind == Kind::Power)
        activity.inUse = trace.addTrack(coveredBy(closed));
    for (SpanTrack& lane : packIntoLanes(std::move(closed)))
        activity.lanes.push_back({trace.addTrack<ActivitySpan>(std::move(lane))});
}

} // namespace tickscope::kernel
