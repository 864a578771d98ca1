#include "trackers/system/sequencer.h"

#include "base/errors.h"

#include <algorithm>
#include <utility>

namespace tickscope::kernel {

namespace {

constexpr std::size_t heldEvents = 128;

} // namespace

OrderedEvents Sequencer::add(std::span<Event> events, ProblemLog& problems)
{
    const auto [added, isInOrder] = inspect(events, problems);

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

    release(ordered, false, problems);
    return ordered;
}

OrderedEvents Sequencer::finish(ProblemLog& problems)
{
    OrderedEvents rest{.earlier = std::move(m_held)};
    release(rest, true, problems);
    return rest;
}

std::optional<Hindsight> Sequencer::lookBack(const EventIndex& index)
{
    if (m_hindsight)
        return std::nullopt;
    return std::move(m_symptoms).conclude(index);
}

/// Takes out what is not to be given back as it comes, and looks for what is amiss in the rest.
Sequencer::Inspected Sequencer::inspect(std::span<Event> events, ProblemLog& problems)
{
    std::size_t kept = 0;
    bool isInOrder = true;
    for (Event& event : events) {
        if (std::holds_alternative<LostEvents>(event.payload)) [[unlikely]] {
            m_cpusInGap.insert(event.context.cpu);
            continue;
        }
        if (m_hindsight && m_hindsight->dropIfDamaged(event, problems)) [[unlikely]]
            continue;
        if (!m_cpusInGap.empty() && m_cpusInGap.erase(event.context.cpu) > 0) [[unlikely]]
            event.context.followsGap = true;

        if (event.time < m_previousStamp) [[unlikely]] {
            problems.note(problem::outOfOrder, event.line, "time steps back; the events were sorted", event.time);
            m_symptoms.noteStepBack(m_previousStamp, event.time);
            isInOrder = false;
        }
        m_previousStamp = event.time;
        if (setAside(event)) [[unlikely]]
            continue;

        if (&events[kept] != &event) [[unlikely]]
            events[kept] = event;
        ++kept;
    }
    return {events.first(kept), isInOrder};
}

/// Returns whether the event belongs to the stream of the late ones.
inline bool Sequencer::setAside(const Event& event)
{
    const bool isLate = event.time < m_released;
    if (!m_hindsight) [[likely]] {
        m_symptoms.note(event, isLate);
        return isLate;
    }

    if (m_hindsight->passLate(event))
        return true;
    if (isLate)
        throw FileError("changed while it was being read");
    return false;
}

void Sequencer::release(OrderedEvents& events, bool isLast, ProblemLog& problems)
{
    for (const std::span<const Event> run : events.runs()) {
        if (!run.empty())
            m_released = run.back().time;
    }
    if (!m_hindsight)
        return;

    const Nanos horizon = isLast ? std::numeric_limits<Nanos>::max() : m_released;
    if (m_hindsight->hasLateBefore(horizon)) {
        events.earlier.insert(events.earlier.end(), events.later.begin(), events.later.end());
        events.later = {};
        m_hindsight->mergeLateBefore(horizon, events.earlier);
    }
    m_hindsight->repair(events.earlier, problems);
    m_hindsight->repair(events.later, problems);
}

} // namespace tickscope::kernel
