#include "trackers/system/sequencer.h"

#include <algorithm>
#include <utility>

namespace tickscope::kernel {

namespace {

constexpr std::size_t heldEvents = 128;

} // namespace

std::pair<std::span<Event>, bool> Sequencer::inspect(std::span<Event> events, ProblemLog& problems)
{
    std::size_t kept = 0;
    bool isOrdered = true;
    for (Event& event : events) {
        if (std::holds_alternative<LostEvents>(event.payload)) [[unlikely]] {
            m_cpusInGap.insert(event.context.cpu);
            continue;
        }
        if (!m_cpusInGap.empty() && m_cpusInGap.erase(event.context.cpu) > 0) [[unlikely]]
            event.context.followsGap = true;
        if (event.time < m_previous) [[unlikely]] {
            problems.note("out-of-order", event.line, "time steps back; the events were sorted", event.time);
            m_symptoms.noteStepBack(m_previous, event.time);
            isOrdered = false;
        }
        if (const auto* change = std::get_if<Switch>(&event.payload))
            m_symptoms.noteSwitch(event.context.pid, *change);
        m_previous = event.time;
        if (&events[kept] != &event) [[unlikely]]
            events[kept] = event;
        ++kept;
    }
    return {events.first(kept), isOrdered};
}

void Sequencer::add(std::span<Event> events, std::uint64_t linesBefore)
{
    Begun begun;
    begin(events, linesBefore, begun);
    complete(begun);
}

void Sequencer::begin(std::span<Event> all, std::uint64_t linesBefore, Begun& begun)
{
    for (Event& event : all)
        event.line += std::uint32_t(linesBefore);
    if (m_holdsAll) {
        m_held.insert(m_held.end(), all.begin(), all.end());
        return;
    }

    const auto [events, isOrdered] = inspect(all, begun.problems);
    if (m_symptoms.hasWrongStates())
        throw NeedsHindsight();
    if (isOrdered && events.size() > heldEvents && (m_held.empty() || m_held.back().time <= events.front().time)) {
        begun.heldBefore.swap(m_held);
        release(begun.heldBefore, begun);
        release(events.first(events.size() - heldEvents), begun);
        m_held.assign(events.end() - heldEvents, events.end());
        return;
    }
    m_held.insert(m_held.end(), events.begin(), events.end());
    std::ranges::stable_sort(m_held, {}, &Event::time);
    if (m_held.size() > heldEvents) {
        begun.heldBefore.assign(m_held.begin(), m_held.end() - heldEvents);
        m_held.erase(m_held.begin(), m_held.end() - heldEvents);
        release(begun.heldBefore, begun);
    }
}

void Sequencer::complete(Begun& begun)
{
    m_trace.problems.merge(std::exchange(begun.problems, {}), 0);
    for (const std::span<const Event> events : begun.released)
        m_builder.addRest(events);
    begun.released.clear();
}

void Sequencer::release(std::span<const Event> events, Begun& begun)
{
    if (events.empty())
        return;
    if (events.front().time < m_released)
        throw NeedsHindsight();
    m_released = events.back().time;
    m_firstReleased = m_firstReleased.value_or(events.front().time);
    m_builder.addFirstPart(events);
    begun.released.push_back(events);
}

void Sequencer::finish(std::span<const KnownTask> tasks)
{
    Begun last;
    if (m_holdsAll) {
        repairWithHindsight(m_held, m_trace.problems);
        m_held.resize(inspect(m_held, last.problems).first.size());
    }
    std::ranges::stable_sort(m_held, {}, &Event::time);
    release(m_held, last);

    const Nanos length = m_firstReleased ? m_released - *m_firstReleased : 0;
    if (!m_holdsAll && (m_symptoms.hasForeignPids() || m_symptoms.mayHaveDamagedStamps(length)))
        throw NeedsHindsight();
    complete(last);
    m_held = {};
    for (const CpuId cpu : m_cpusInGap)
        m_builder.addFinalGap(cpu);
    m_builder.describeTasks(tasks);
    m_builder.finish();
}

} // namespace tickscope::kernel
