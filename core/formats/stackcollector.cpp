#include "formats/stackcollector.h"

#include "base/errors.h"
#include "base/limits.h"

#include <fmt/format.h>

namespace tickscope {

void StackCollector::add(FrameBatch& batch)
{
    for (const FrameBatch::Entry& entry : batch.entries) {
        const Place event = entry.event == FrameBatch::earlierEvent ? m_lastEvent : entry.event;
        if (event != m_event)
            endStack();
        else if (m_isOfEventsLine)
            m_frames.clear();
        if (m_frames.size() == limits::callDepth)
            throw FileError(fmt::format("a stack is deeper than the limit of {}", limits::callDepth));
        m_event = event;
        m_isOfEventsLine = entry.isOnEventsLine;
        m_frames.push_back(named(entry));
    }
    if (batch.lastEvent != FrameBatch::earlierEvent)
        m_lastEvent = batch.lastEvent;
    batch.entries.clear();
    batch.lastEvent = FrameBatch::earlierEvent;
}

void StackCollector::finish()
{
    endStack();
    m_addresses.noteUnnamed(m_trace.problems());
}

Frame StackCollector::named(const FrameBatch::Entry& entry)
{
    Frame frame = entry.frame;
    if (!m_symbols || frame.function != emptyName || frame.address == 0)
        return frame;

    // An offset into one library would find some function in the symbols of any other.
    if (entry.library == emptyName || m_symbols->hasLibrary(m_trace.names()[entry.library]))
        frame.function = m_addresses.functionAt(frame.address, 0);
    return frame;
}

void StackCollector::endStack()
{
    if (m_event != FrameBatch::noEvent && !m_frames.empty())
        m_trace.stacks().attach(m_event, m_trace.stacks().intern(m_frames));
    m_frames.clear();
}

} // namespace tickscope
