#include "formats/json/slices.h"

#include "formats/json/edges.h"

#include <algorithm>
#include <utility>

namespace tickscope::json {

namespace {

void close(CallTrack& track, const Slice& slice, Nanos traceEnd)
{
    if (slice.end == Slice::unclosed)
        track.abandon(traceEnd);
    else if (slice.isCutOff)
        track.abandon(slice.end);
    else
        track.close(slice.end);
}

} // namespace

bool Slices::areInOrderOfEnding() const
{
    return std::ranges::is_sorted(m_slices, {}, &Slice::end);
}

std::vector<CallTrack*> Slices::nest(Trace& trace, Nanos traceEnd, bool laterIsParent)
{
    if (laterIsParent)
        std::ranges::reverse(m_slices);
    const bool hasOnlyEdges = m_slices.empty();
    const bool isInOrder = pairEdges(std::exchange(m_edges, {}), m_slices, trace);
    if (m_slices.empty())
        return {};
    // Times alone cannot say whose child a slice of no length is.
    return hasOnlyEdges && isInOrder ? std::vector{nestByDepth(trace, traceEnd)} : nestByTime(trace, traceEnd);
}

CallTrack* Slices::nestByDepth(Trace& trace, Nanos traceEnd)
{
    CallTrack& track = trace.addCalls();
    std::vector<Slice> open;
    for (const Slice& slice : std::exchange(m_slices, {})) {
        for (; open.size() > slice.depth; open.pop_back())
            close(track, open.back(), traceEnd);
        track.open(slice.start, slice.name);
        open.push_back(slice);
    }

    for (; !open.empty(); open.pop_back())
        close(track, open.back(), traceEnd);
    return &track;
}

std::vector<CallTrack*> Slices::nestByTime(Trace& trace, Nanos traceEnd)
{
    const auto isOuter = [](const Slice& a, const Slice& b) {
        return a.start != b.start ? a.start < b.start : a.end > b.end;
    };
    if (!std::ranges::is_sorted(m_slices, isOuter))
        std::ranges::stable_sort(m_slices, isOuter);

    std::vector<CallTrack*> tracks{&trace.addCalls()};
    std::vector<Slice> open;
    Column<Span> overlapping;
    for (Slice slice : std::exchange(m_slices, {})) {
        for (; !open.empty() && open.back().end <= slice.start; open.pop_back())
            close(*tracks[0], open.back(), traceEnd);

        const bool outlastsParent = !open.empty() && open.back().end < slice.end;
        const bool isComplete = slice.end != Slice::unclosed && !slice.isCutOff;
        if (outlastsParent && isComplete) {
            overlapping.append({slice.start, slice.end, slice.name});
            continue;
        }
        if (outlastsParent) {
            slice.end = open.back().end;
            slice.isCutOff = 1;
        }
        tracks[0]->open(slice.start, slice.name);
        open.push_back(slice);
    }
    for (; !open.empty(); open.pop_back())
        close(*tracks[0], open.back(), traceEnd);

    for (const SpanTrack& lane : packIntoLanes(std::move(overlapping))) {
        CallTrack& track = *tracks.emplace_back(&trace.addCalls());
        for (const Span& span : lane.spans()) {
            track.open(span.start, span.value);
            track.close(span.end);
        }
    }
    return tracks;
}

} // namespace tickscope::json
