#include "trackers/slices/slices.h"

#include "trackers/slices/edges.h"
#include "trackers/slices/slicetracker.h"

#include <algorithm>
#include <utility>

namespace tickscope {

namespace {

void close(SliceTracker& calls, const Slice& slice, Nanos traceEnd)
{
    if (slice.end == Slice::unclosed)
        calls.cutOff(traceEnd);
    else if (slice.isCutOff)
        calls.cutOff(slice.end);
    else
        calls.end(slice.end);
}

Slice sliceOf(const Call& call)
{
    return {.start = call.start, .end = call.end, .name = call.name, .isCutOff = !call.complete};
}

} // namespace

bool Slices::areInOrderOfEnding() const
{
    return std::ranges::is_sorted(m_slices, {}, &Slice::end);
}

void Slices::sortEdgesStably()
{
    if (!std::ranges::is_sorted(m_edges, {}, &SliceEdge::time))
        std::ranges::stable_sort(m_edges, {}, &SliceEdge::time);
}

std::vector<CallTrack> Slices::nest(TraceBuilder& trace, Nanos traceEnd, bool laterIsParent)
{
    if (laterIsParent)
        std::ranges::reverse(m_slices);
    PairedEdges paired = pairEdges(std::move(m_edges), trace);
    m_edges.clear();
    if (m_slices.empty() && paired.calls.empty())
        return {};

    // Times alone cannot say whose child a slice of no length is, so the edges' own nesting stands where it can.
    if (m_slices.empty() && paired.areInOrder) {
        for (std::uint32_t number = 0; number < paired.calls.size(); ++number) {
            if (paired.calls.call(number).end == Call::openEnd)
                paired.calls.cutOff(number, traceEnd);
        }
        std::vector<CallTrack> tracks;
        tracks.push_back(std::move(paired.calls));
        return tracks;
    }

    for (std::uint32_t number = 0; number < paired.calls.size(); ++number)
        m_slices.append(sliceOf(paired.calls.call(number)));
    paired = {};
    return nestByTime(traceEnd);
}

std::vector<CallTrack> Slices::nestByTime(Nanos traceEnd)
{
    const auto isOuter = [](const Slice& a, const Slice& b) {
        return a.start != b.start ? a.start < b.start : a.end > b.end;
    };
    if (!std::ranges::is_sorted(m_slices, isOuter))
        std::ranges::stable_sort(m_slices, isOuter);

    std::vector<CallTrack> tracks(1);
    SliceTracker nested(tracks.front());
    std::vector<Slice> open;
    const auto closeInnermost = [&] {
        close(nested, open.back(), traceEnd);
        open.pop_back();
    };

    Column<Span> overlapping;
    Column<Slice> slices = std::exchange(m_slices, {});
    for (Slice slice : slices) {
        while (!open.empty() && open.back().end <= slice.start)
            closeInnermost();

        const bool outlastsParent = !open.empty() && open.back().end < slice.end;
        const bool isComplete = slice.end != Slice::unclosed && !slice.isCutOff;
        if (outlastsParent && isComplete) {
            overlapping.append({slice.start, slice.end, slice.name});
            continue;
        }
        if (outlastsParent) {
            slice.end = open.back().end;
            slice.isCutOff = true;
        }
        nested.begin({slice.start, slice.name});
        open.push_back(slice);
    }
    while (!open.empty())
        closeInnermost();

    // The memory of the slices is given back before the lanes take theirs.
    slices = {};

    for (const SpanTrack& lane : packIntoLanes(std::move(overlapping))) {
        SliceTracker calls(tracks.emplace_back());
        for (const Span& span : lane.all()) {
            calls.begin({span.start, span.value});
            calls.end(span.end);
        }
    }
    return tracks;
}

} // namespace tickscope
