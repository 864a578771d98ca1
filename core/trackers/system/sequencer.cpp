#include "trackers/system/sequencer.h"

#include <algorithm>
#include <utility>

namespace tickscope::kernel {

namespace {

constexpr ProblemKind outOfOrder{"out-of-order"};
constexpr std::size_t heldEvents = 128;

} // namespace

OrderedEvents Sequencer::add(std::span<Event> events, ProblemLog& problems)
{
    if (m_window == Window::WholeFile) {
        m_held.insert(m_held.end(), events.begin(), events.end());
        return {};
    }

    const auto [added, isInOrder] = inspect(events, problems);
    if (m_symptoms.hasWrongStates())
        throw NeedsHindsight();

    OrderedEvents ordered;
    const bool fillsWindow = added.size() > heldEvents;
    const bool followsHeld = fillsWindow && (m_held.empty() || m_held.back().time <= added.front().time);
    const bool needsNoSorting = isInOrder && followsHeld;
    if (needsNoSorting) {
        ordered.earlier = std::exchange(m_held, {added.end() - heldEvents, added.end()});
        ordered.later = added.first(added.size() - heldEvents);
    } else {
        m_held.insert(m_held.end(), added.begin(), added.end());
        std::ranges::stable_sort(m_held, {}, &Event::time);
        const auto firstKept = m_held.end() - std::ptrdiff_t(std::min(heldEvents, m_held.size()));
        ordered.earlier.assign(m_held.begin(), firstKept);
        m_held.erase(m_held.begin(), firstKept);
    }

    noteReleased(ordered.earlier);
    noteReleased(ordered.later);
    return ordered;
}

OrderedEvents Sequencer::finish(ProblemLog& problems)
{
    if (m_window == Window::WholeFile) {
        repairWithHindsight(m_held, problems);
        m_held.resize(inspect(m_held, problems).events.size());
    }
    std::ranges::stable_sort(m_held, {}, &Event::time);
    noteReleased(m_held);

    const Nanos length = m_released.value_or(TimeRange{}).length();
    const bool needsRepair = m_symptoms.hasForeignPids() || m_symptoms.mayHaveDamagedStamps(length);
    if (m_window == Window::FewEvents && needsRepair)
        throw NeedsHindsight();
    return {.earlier = std::move(m_held)};
}

/// Takes the notices of lost events out, and looks for what is amiss in the rest.
Sequencer::Inspected Sequencer::inspect(std::span<Event> events, ProblemLog& problems)
{
    std::size_t kept = 0;
    bool isInOrder = true;
    for (Event& event : events) {
        if (std::holds_alternative<LostEvents>(event.payload)) [[unlikely]] {
            m_cpusInGap.insert(event.context.cpu);
            continue;
        }
        if (!m_cpusInGap.empty() && m_cpusInGap.erase(event.context.cpu) > 0) [[unlikely]]
            event.context.followsGap = true;

        if (event.time < m_previousStamp) [[unlikely]] {
            problems.note(outOfOrder, event.line, "time steps back; the events were sorted", event.time);
            m_symptoms.noteStepBack(m_previousStamp, event.time);
            isInOrder = false;
        }
        if (const auto* change = std::get_if<Switch>(&event.payload))
            m_symptoms.noteSwitch(event.context.pid, *change);
        m_previousStamp = event.time;

        if (&events[kept] != &event) [[unlikely]]
            events[kept] = event;
        ++kept;
    }
    return {events.first(kept), isInOrder};
}

void Sequencer::noteReleased(std::span<const Event> events)
{
    if (events.empty())
        return;
    if (m_released && events.front().time < m_released->end)
        throw NeedsHindsight();
    m_released = {m_released ? m_released->begin : events.front().time, events.back().time};
}

} // namespace tickscope::kernel
