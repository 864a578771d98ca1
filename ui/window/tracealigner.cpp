#include "window/tracealigner.h"

#include "common/strings.h"

#include <utility>

namespace tickscope {

TraceAligner::TraceAligner(Session& session, QObject* parent)
    : QObject(parent)
    , m_session(session)
{
    connect(&session.workspace, &Workspace::tracesAboutToChange, this, [this] { m_firstMoment.reset(); });
}

bool TraceAligner::isPossible(const Session& session)
{
    return session.workspace.traces().size() > 1 && selectedMoment(session);
}

void TraceAligner::takeSelectedMoment()
{
    const auto moment = selectedMoment(m_session);
    const auto first = std::exchange(m_firstMoment, moment);
    if (!first || !moment || first->trace == moment->trace) {
        emit m_session.messages.status(
            "Now select the event of another trace that should coincide with it, and press T again");
        return;
    }

    m_firstMoment.reset();
    align(*first, *moment);
}

std::optional<TraceAligner::Moment> TraceAligner::selectedMoment(const Session& session)
{
    if (const auto& item = session.selection.item())
        return Moment{item->trace, item->location.range.begin};
    if (const auto& event = session.selection.currentEvent()) {
        const Trace& trace = *session.workspace.traces()[event->trace].trace;
        return Moment{event->trace, trace.events[event->index].time};
    }
    return std::nullopt;
}

void TraceAligner::align(Moment fixed, Moment moving)
{
    Workspace& workspace = m_session.workspace;
    const Nanos sharedTime = fixed.time + workspace.traces()[fixed.trace].offset;
    workspace.setOffset(moving.trace, sharedTime - moving.time);
    m_session.viewport.bringIntoView({sharedTime, sharedTime});

    const PlacedTrace& moved = workspace.traces()[moving.trace];
    const std::string offset = formatTime(moved.offset, moved.trace->unit);
    emit m_session.messages.status(toDisplayText(moved.name() + " now has an offset of " + offset));
}

} // namespace tickscope
