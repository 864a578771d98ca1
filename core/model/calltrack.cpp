#include "model/calltrack.h"

#include <utility>

namespace tickscope {

namespace {

/// The bits of Call::depth.
constexpr std::uint32_t depthMask = 0x7fffffff;

/// A printed duration can outlast the stamp of the next call by far. The call is then drawn only up to that stamp.
void cutOverlaps(Column<Call>& calls)
{
    constexpr Nanos stampRounding = 2000;
    std::vector<Call*> lastAtDepth;
    for (std::size_t index = 0; index < calls.size(); ++index) {
        Call& call = calls[index];
        lastAtDepth.resize(std::max<std::size_t>(lastAtDepth.size(), call.depth + 1U));
        Call* last = std::exchange(lastAtDepth[call.depth], &call);
        const bool overlaps = last && last->end > call.start + stampRounding && last->start <= call.start;
        if (overlaps)
            last->end = call.start;
    }
}

} // namespace

std::uint32_t CallTrack::add(Nanos start, NameId name, std::size_t depth)
{
    m_calls.append({.start = start, .end = Call::openEnd, .name = name, .depth = std::uint32_t(depth) & depthMask});
    return size() - 1;
}

void CallTrack::complete(std::uint32_t number, Nanos end, const std::optional<std::int64_t>& duration)
{
    cutOff(number, end);
    Call& call = m_calls[number];
    call.duration = duration.value_or(call.end - call.start);
    call.complete = 1;
}

void CallTrack::cutOff(std::uint32_t number, Nanos end)
{
    m_calls[number].end = std::max(m_calls[number].start, end);
}

void CallTrack::enclose(std::uint32_t firstChild, TimeRange range, NameId name, std::size_t depth)
{
    const Call call{.start = range.begin,
                    .end = range.end,
                    .duration = range.length(),
                    .name = name,
                    .depth = std::uint32_t(depth) & depthMask,
                    .complete = 1};
    // A call with no children takes a place of its own, so that every enclosure covers at least one.
    if (firstChild >= m_calls.size())
        m_calls.append(call);
    else
        m_enclosures.push_back({firstChild, std::uint32_t(m_calls.size()), call});
}

std::size_t CallTrack::distrust(const SpanTrack& times)
{
    std::size_t count = 0;
    for (Call& call : m_calls) {
        if (call.complete && times.cutsInto({call.start, call.end})) {
            call.complete = 0;
            ++count;
        }
    }
    return count;
}

void CallTrack::setCallSite(NameId site)
{
    while (m_sites.size() < m_calls.size())
        m_sites.append(emptyName);
    m_sites.back() = site;
}

void CallTrack::finish(Nanos traceEnd)
{
    for (std::uint32_t number = 0; number < size(); ++number) {
        if (m_calls[number].end == Call::openEnd)
            cutOff(number, traceEnd);
    }
    if (!m_enclosures.empty())
        insertEnclosures();
    cutOverlaps(m_calls);
    buildLanes();
}

const SpanTrack* CallTrack::incompleteAt(std::size_t depth) const
{
    return depth < m_incomplete.size() && !m_incomplete[depth].empty() ? &m_incomplete[depth] : nullptr;
}

void CallTrack::insertEnclosures()
{
    // Of those that begin at one call, the last added is the outermost.
    std::ranges::reverse(m_enclosures);
    std::ranges::stable_sort(m_enclosures, {}, &Enclosure::firstChild);
    Column<Call> calls;
    std::vector<std::uint32_t> ends;
    const auto append = [&](Call call) {
        call.depth = (call.depth + std::uint32_t(ends.size())) & depthMask;
        calls.append(call);
    };
    auto next = m_enclosures.begin();
    for (std::uint32_t index = 0; index < m_calls.size(); ++index) {
        while (!ends.empty() && ends.back() <= index)
            ends.pop_back();
        for (; next != m_enclosures.end() && next->firstChild == index; ++next) {
            next->call.start = std::min(next->call.start, m_calls[index].start);
            append(next->call);
            ends.push_back(next->endChild);
        }
        append(m_calls[index]);
    }
    m_calls = std::move(calls);
    m_enclosures.clear();
}

void CallTrack::buildLanes()
{
    for (std::uint32_t index = 0; index < m_calls.size(); ++index) {
        const Call& call = m_calls[index];
        if (call.depth >= m_lanes.size())
            m_lanes.resize(call.depth + 1U);
        // Stamps are often coarser than durations, so neighbours can seem to overlap.
        SpanTrack& lane = m_lanes[call.depth];
        const Nanos start = lane.empty() ? call.start : std::max(call.start, lane.all().back().end);
        const Span span = CallSpan{{start, std::max(start, call.end)}, call.name, index}.toSpan();
        lane.append(span);
        if (!call.complete) {
            if (call.depth >= m_incomplete.size())
                m_incomplete.resize(call.depth + 1U);
            m_incomplete[call.depth].append(span);
        }
    }
    for (auto* tracks : {&m_lanes, &m_incomplete}) {
        for (SpanTrack& track : *tracks)
            track.finishWithoutGrid();
    }
}

} // namespace tickscope
