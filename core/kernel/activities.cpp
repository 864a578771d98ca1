#include "kernel/activities.h"

#include <fmt/format.h>

namespace tickscope::kernel {

void Activities::add(const Event& event, const SpanEdge& edge)
{
    const Context& context = event.context;
    const bool isPerThread = edge.pairing == Pairing::PerThread || edge.pairing == Pairing::NestedPerThread;
    const std::int64_t owner = !isPerThread ? 0 : context.pid != 0 ? context.pid : -1 - context.cpu;
    const auto entry = m_open.try_emplace({edge.kind, edge.pairing, owner, edge.key}).first;
    std::list<Open>& open = entry->second;

    if (edge.isStart) {
        if (!open.empty() && edge.pairing == Pairing::Hold)
            return;
        if (!open.empty() && edge.pairing == Pairing::PerThread) {
            leaveUnmatched(open.back());
            open.pop_back();
        }
        open.push_back({event.time, m_directory.activityOf(edge.kind, edge.row), context.cpu, event.line});
        return;
    }
    if (open.empty()) {
        m_directory.trace().problems.note(
            "unmatched-end", event.line,
            fmt::format("the end of a {} span has no start, and was ignored", kindName(edge.kind)), event.time);
    } else {
        const auto matched = edge.pairing == Pairing::Queue ? open.begin() : std::prev(open.end());
        close(*matched, event.time);
        open.erase(matched);
    }
    if (open.empty())
        m_open.erase(entry);
}

void Activities::close(const Open& open, Nanos end)
{
    m_closed[open.activity].append({open.start, end, open.activity, open.cpu});
}

void Activities::leaveUnmatched(const Open& open)
{
    Trace& trace = m_directory.trace();
    m_directory.addTick(open.activity, open.start, open.cpu);
    trace.problems.note(
        "unmatched-start", open.line,
        fmt::format("{} has no certain end, and takes no time", trace.names[m_directory.activity(open.activity).name]),
        open.start);
}

void Activities::finish(Nanos end)
{
    for (const auto& [key, opens] : m_open) {
        for (const Open& open : opens) {
            if (key.pairing == Pairing::Hold)
                close(open, end);
            else
                leaveUnmatched(open);
        }
    }
    for (auto& [id, spans] : m_closed) {
        Activity& activity = m_directory.activity(id);
        // The end after a gap may belong to a start that was lost. A timer stays on its CPU; the rest can move.
        spans.removeIf([&](const Span& span) {
            const bool doubtful =
                (activity.kind == Kind::Timer ? *m_directory.cpu(CpuId(span.detail)).gaps : m_directory.records().gaps)
                    .cutsInto(span.range());
            if (doubtful)
                leaveUnmatched({span.start, span.value, CpuId(span.detail), 0});
            return doubtful;
        });
        for (SpanTrack& lane : packIntoLanes(std::move(spans)))
            activity.lanes.push_back({&m_directory.trace().addSpans(std::move(lane))});
    }
}

} // namespace tickscope::kernel
