#include "formats/json/slices.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tickscope::json {

void Slices::pairEdges(Trace& trace)
{
    std::ranges::stable_sort(m_edges, {}, &Edge::time);
    std::vector<std::pair<std::size_t, std::uint64_t>> open;
    for (const Edge& edge : std::exchange(m_edges, {})) {
        if (edge.isBegin) {
            open.emplace_back(m_slices.size(), edge.line);
            m_slices.append({edge.time, Slice::unclosed, edge.name});
        } else if (open.empty()) {
            trace.problems.note(problem::unmatchedExit, edge.line, "a slice ends that never began", edge.time);
        } else {
            m_slices[open.back().first].end = edge.time;
            open.pop_back();
        }
    }
    for (const auto& [index, line] : open)
        trace.problems.note(problem::incompleteCall, line,
                            fmt::format("{} has no end, and is in no statistic", trace.names[m_slices[index].name]),
                            m_slices[index].start);
}

std::vector<CallTrack*> Slices::nest(Trace& trace, Nanos traceEnd)
{
    pairEdges(trace);
    if (m_slices.empty())
        return {};
    const auto isOuter = [](const Slice& a, const Slice& b) {
        return a.start != b.start ? a.start < b.start : a.end > b.end;
    };
    if (!std::ranges::is_sorted(m_slices, isOuter))
        std::ranges::stable_sort(m_slices, isOuter);
    const auto close = [traceEnd](CallTrack& track, Nanos end) {
        end == Slice::unclosed ? track.abandon(traceEnd) : track.close(end);
    };

    std::vector<CallTrack*> tracks{&trace.addCalls()};
    std::vector<Nanos> ends;
    Column<Span> overlapping;
    for (const Slice& slice : std::exchange(m_slices, {})) {
        for (; !ends.empty() && ends.back() <= slice.start; ends.pop_back())
            close(*tracks[0], ends.back());
        if (!ends.empty() && ends.back() < slice.end) {
            overlapping.append({slice.start, slice.end, slice.name});
            continue;
        }

        tracks[0]->open(slice.start, slice.name);
        ends.push_back(slice.end);
    }

    for (; !ends.empty(); ends.pop_back())
        close(*tracks[0], ends.back());
    for (const SpanTrack& lane : packIntoLanes(std::move(overlapping))) {
        CallTrack& track = *tracks.emplace_back(&trace.addCalls());
        for (const Span& span : lane.spans()) {
            track.open(span.start, span.value);
            close(track, span.end);
        }
    }
    return tracks;
}

} // namespace tickscope::json
