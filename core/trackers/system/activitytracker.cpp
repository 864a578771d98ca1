#include "trackers/system/activitytracker.h"

#include <fmt/format.h>

#include <algorithm>

namespace tickscope::kernel {

namespace {

SpanTrack coveredBy(Column<Span>& spans)
{
    std::ranges::stable_sort(spans, {}, &Span::start);
    SpanTrack covered;
    for (const Span& span : spans)
        covered.appendMerging(span);
    return covered;
}

} // namespace

void Activities::add(const Event& event, const SpanEdge& edge)
{
    const Context& context = event.context;
    const bool isPerThread = edge.pairing == Pairing::PerThread || edge.pairing == Pairing::NestedPerThread;
    const std::int64_t owner = !isPerThread ? 0 : context.pid != 0 ? context.pid : -1 - context.cpu;
    const bool isInInterrupt = edge.pairing == Pairing::PerThread && context.level != Level::Task;
    const auto entry = m_open.try_emplace({edge.kind, edge.pairing, owner, edge.key, isInInterrupt}).first;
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
        close(*matched, event.time, isPerThread && matched->cpu == context.cpu);
        open.erase(matched);
    }
    if (open.empty())
        m_open.erase(entry);
}

void Activities::close(const Open& open, Nanos end, bool staysOnCpu)
{
    // Until finish(), a span's value says whether it stayed.
    m_closed[open.activity].append({open.start, end, staysOnCpu ? 1U : 0U, open.cpu});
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
                close(open, end, false);
            else
                leaveUnmatched(open);
        }
    }
    for (auto& entry : m_closed) {
        const ActivityId id = entry.first;
        Column<Span>& spans = entry.second;
        Activity& activity = m_directory.activity(id);
        // The end after a gap may belong to a start that was lost.
        spans.removeIf([&](const Span& span) {
            const SpanTrack& gaps =
                span.value != 0 ? *m_directory.cpu(CpuId(span.detail)).gaps : m_directory.records().gaps;
            const bool isDoubtful = gaps.cutsInto(span.range());
            if (isDoubtful)
                leaveUnmatched({span.start, id, CpuId(span.detail), 0});
            return isDoubtful;
        });
        for (Span& span : spans)
            span.value = id;
        if (activity.kind == Kind::Power)
            activity.inUse = &m_directory.trace().addSpans(coveredBy(spans));
        for (SpanTrack& lane : packIntoLanes(std::move(spans)))
            activity.lanes.push_back({&m_directory.trace().addSpans(std::move(lane))});
    }
}

} // namespace tickscope::kernel
