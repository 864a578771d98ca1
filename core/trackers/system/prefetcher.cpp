#include "trackers/system/prefetcher.h"

namespace tickscope::kernel {

namespace {

/// The records of fewer stay in the processor's own cache.
constexpr std::size_t fewestWorthFetching = 1000;

EventPid arrivingPid(const Payload& payload)
{
    if (const auto* change = std::get_if<Switch>(&payload))
        return change->nextPid;
    const auto* wake = std::get_if<Wake>(&payload);
    return wake ? wake->pid : 0;
}

} // namespace

std::span<const ThreadId> Prefetcher::fetchFor(std::span<const Event> events)
{
    m_threads.clear();
    if (m_builder.threadCount() >= fewestWorthFetching)
        fetchThreads(events);
    if (m_builder.activityCount() >= fewestWorthFetching)
        fetchTicks(events);
    return m_threads;
}

void Prefetcher::fetchThreads(std::span<const Event> events)
{
    for (const Event& event : events)
        m_threads.push_back(m_builder.knownThreadOf(arrivingPid(event.payload)));
    std::erase(m_threads, none);

    for (const ThreadId id : m_threads) {
        const Thread& thread = m_builder.thread(id);
        __builtin_prefetch(&thread.waits);
        __builtin_prefetch(&thread.switchIns);
    }
    for (const ThreadId id : m_threads) {
        const Thread& thread = m_builder.thread(id);
        __builtin_prefetch(&thread.runs.untyped());
        __builtin_prefetch(&thread.waits.untyped());
        thread.switchIns.prefetchEnd();
    }
    for (const ThreadId id : m_threads) {
        const Thread& thread = m_builder.thread(id);
        thread.runs.prefetchEnd();
        thread.waits.prefetchEnd();
    }
}

void Prefetcher::fetchTicks(std::span<const Event> events)
{
    m_activities.clear();
    for (const Event& event : events) {
        const auto* tick = std::get_if<Tick>(&event.payload);
        const ActivityId id = tick ? m_builder.knownActivityOf(tick->row) : none;
        if (id == none)
            continue;
        m_activities.push_back(&m_builder.activity(id));
        __builtin_prefetch(&m_activities.back()->ticks);
    }
    for (const Activity* activity : m_activities)
        __builtin_prefetch(&activity->ticks.untyped());
    for (const Activity* activity : m_activities)
        activity->ticks.prefetchEnd();
}

} // namespace tickscope::kernel
