#include "model/calltrack.h"

#include "base/errors.h"
#include "base/limits.h"

#include <fmt/format.h>

#include <utility>

namespace tickscope {

namespace {

constexpr std::uint32_t depthMask = 0x7fffffff;

/// A printed duration can outlast the stamp of the next call by far. That stamp is the better witness of when.
void cutOverlaps(Column<Call>& calls)
{
    constexpr Nanos stampRounding = 2000;
    std::vector<Call*> lastAtDepth;
    for (std::size_t index = 0; index < calls.size(); ++index) {
        Call& call = calls[index];
        lastAtDepth.resize(std::max<std::size_t>(lastAtDepth.size(), call.depth + 1U));
        Call* last = std::exchange(lastAtDepth[call.depth], &call);
        if (last && last->end > call.start + stampRounding && last->start <= call.start)
            last->end = call.start;
    }
}

} // namespace

void CallTrack::open(Nanos time, NameId name)
{
    if (m_open.size() >= limits::callDepth)
        throw FileError(fmt::format("calls nest deeper than the limit of {}", limits::callDepth));
    m_calls.append({time, time, 0, name, std::uint32_t(m_open.size()) & depthMask, 0});
    m_open.push_back(std::uint32_t(m_calls.size() - 1));
}

void CallTrack::close(Nanos time, std::optional<std::int64_t> duration)
{
    Call& call = m_calls[m_open.back()];
    abandon(time);
    call.duration = duration.value_or(call.end - call.start);
    call.complete = 1;
}

void CallTrack::abandon(Nanos time)
{
    Call& call = m_calls[m_open.back()];
    call.end = std::max(call.start, time);
    m_open.pop_back();
}

void CallTrack::enclose(std::uint32_t firstChild, TimeRange range, NameId name)
{
    const Call call{range.begin, range.end, range.length(), name, std::uint32_t(m_open.size()) & depthMask, 1};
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
    while (!m_open.empty())
        abandon(traceEnd);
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
        const Nanos start = lane.empty() ? call.start : std::max(call.start, lane.spans().back().end);
        const Span span{start, std::max(start, call.end), call.name, index};
        lane.append(span);
        if (!call.complete) {
            if (call.depth >= m_incomplete.size())
                m_incomplete.resize(call.depth + 1U);
            m_incomplete[call.depth].append(span);
        }
    }
    for (auto* tracks : {&m_lanes, &m_incomplete}) {
        for (SpanTrack& track : *tracks)
            track.finish();
    }
}

} // namespace tickscope
