#include "formats/json/slices.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tickscope::json {

namespace {

void close(CallTrack& track, Nanos end, Nanos traceEnd)
{
    end == Slice::unclosed ? track.abandon(traceEnd) : track.close(end);
}

} // namespace

/// Edges with one stamp can come in any order, so an end's name may pick a slice beneath the innermost.
std::size_t Slices::endedBy(const Edge& edge, const std::vector<Open>& open) const
{
    constexpr std::size_t mostSearched = 64;
    const Nanos innermostStart = m_slices[open.back().slice].start;
    for (std::size_t place = open.size();
         edge.name != emptyName && place-- > 0 && open.size() - place <= mostSearched;) {
        const Slice& slice = m_slices[open[place].slice];
        if (slice.name == edge.name && (slice.start == innermostStart || innermostStart == edge.time))
            return place;
        if (slice.start != innermostStart)
            break;
    }
    return open.size() - 1;
}

bool Slices::pairEdges(Trace& trace)
{
    std::ranges::stable_sort(m_edges, {}, &Edge::time);
    std::vector<Open> open;
    bool isInOrder = true;
    for (const Edge& edge : std::exchange(m_edges, {})) {
        if (edge.isBegin) {
            m_slices.append({edge.time, Slice::unclosed, edge.name, std::uint32_t(open.size())});
            open.push_back({m_slices.size() - 1, edge.line});
        } else if (open.empty()) {
            trace.problems.note(problem::unmatchedExit, edge.line, "a slice ends that never began", edge.time);
        } else {
            const std::size_t place = endedBy(edge, open);
            isInOrder = isInOrder && place + 1 == open.size();
            m_slices[open[place].slice].end = edge.time;
            open.erase(open.begin() + std::ptrdiff_t(place));
        }
    }
    for (const auto& [index, line] : open)
        trace.problems.note(problem::incompleteCall, line,
                            fmt::format("{} has no end, and is in no statistic", trace.names[m_slices[index].name]),
                            m_slices[index].start);
    return isInOrder;
}

std::vector<CallTrack*> Slices::nest(Trace& trace, Nanos traceEnd)
{
    const bool hasOnlyEdges = m_slices.empty();
    const bool isInOrder = pairEdges(trace);
    if (m_slices.empty())
        return {};
    // Times alone cannot say whose child a slice of no length is.
    return hasOnlyEdges && isInOrder ? std::vector{nestByDepth(trace, traceEnd)} : nestByTime(trace, traceEnd);
}

CallTrack* Slices::nestByDepth(Trace& trace, Nanos traceEnd)
{
    CallTrack& track = trace.addCalls();
    std::vector<Nanos> ends;
    for (const Slice& slice : std::exchange(m_slices, {})) {
        for (; ends.size() > slice.depth; ends.pop_back())
            close(track, ends.back(), traceEnd);
        track.open(slice.start, slice.name);
        ends.push_back(slice.end);
    }
    for (; !ends.empty(); ends.pop_back())
        close(track, ends.back(), traceEnd);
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
    std::vector<Nanos> ends;
    Column<Span> overlapping;
    for (const Slice& slice : std::exchange(m_slices, {})) {
        for (; !ends.empty() && ends.back() <= slice.start; ends.pop_back())
            close(*tracks[0], ends.back(), traceEnd);
        if (!ends.empty() && ends.back() < slice.end) {
            overlapping.append({slice.start, slice.end, slice.name});
            continue;
        }

        tracks[0]->open(slice.start, slice.name);
        ends.push_back(slice.end);
    }

    for (; !ends.empty(); ends.pop_back())
        close(*tracks[0], ends.back(), traceEnd);
    for (const SpanTrack& lane : packIntoLanes(std::move(overlapping))) {
        CallTrack& track = *tracks.emplace_back(&trace.addCalls());
        for (const Span& span : lane.spans()) {
            track.open(span.start, span.value);
            close(track, span.end, traceEnd);
        }
    }
    return tracks;
}

} // namespace tickscope::json
