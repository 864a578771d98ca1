#include "trackers/system/asyncmarkers.h"

#include "trackers/slices/asyncspans.h"

#include <map>

namespace tickscope::kernel {

void AsyncMarkers::noteBegin(NameId name, EventPid process)
{
    Name& state = m_states[name];
    if (state.hasBegun) {
        if (state.owner != process)
            state.owner = 0;
        return;
    }

    state = {.owner = process, .hasBegun = true};
    m_names.append(name);
    // Rows stand in the order in which their activities were made.
    if (m_names.size() <= mostAsyncNamesWithRows)
        m_builder.activityOf(Kind::Marker, name);
}

void AsyncMarkers::chooseShared()
{
    HashMap<EventPid, std::size_t> namesByOwner;
    for (const NameId name : m_names)
        ++namesByOwner[m_states[name].owner];

    for (const NameId name : m_names) {
        Name& state = m_states[name];
        state.isShared = sharesAsyncLanes({.ofTrace = m_names.size(), .ofProcess = namesByOwner[state.owner]});
        if (!state.isShared)
            m_builder.activity(m_builder.activityOf(Kind::Marker, name)).owner = state.owner;
    }
}

Column<MarkerSpan> AsyncMarkers::finish(const std::function<bool(const MarkerSpan&)>& isInDoubt)
{
    chooseShared();

    Column<MarkerSpan> unshared;
    std::map<Pid, Column<Span>> sharedByOwner;
    m_spans.forEach(0, m_spans.size(), [&](const Span& stored) {
        MarkerSpan span = MarkerSpan::from(stored);
        Name& state = m_states[span.name];
        if (!state.isShared) {
            unshared.append(span);
            return;
        }

        if (span.isMatched && isInDoubt(span))
            span = {{span.start, span.start}, span.name, span.cpu};
        state.hasMatch = state.hasMatch || span.isMatched;
        sharedByOwner[state.owner].append(span.toSpan());
    });
    m_spans = {};

    for (auto& [owner, spans] : sharedByOwner)
        addLanes(owner, std::move(spans));
    return unshared;
}

void AsyncMarkers::addLanes(Pid owner, Column<Span> spans)
{
    for (Span& stored : spans) {
        MarkerSpan span = MarkerSpan::from(stored);
        span.nameHasMatch = m_states[span.name].hasMatch;
        stored = span.toSpan();
    }
    for (SpanTrack& lane : packIntoLanes(std::move(spans)))
        m_builder.records().markerLanes.push_back({owner, m_builder.trace().addTrack<MarkerSpan>(std::move(lane))});
}

} // namespace tickscope::kernel
