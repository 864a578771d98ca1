#pragma once

#include "trackers/system/recordsbuilder.h"

#include <span>
#include <vector>

namespace tickscope::kernel {

/// With thousands of threads or rows, each event's records are far from the processor, and one leads to the next. This
/// asks for those of many events at once, a level at a time, so that the waits overlap. It changes no result.
class Prefetcher {
public:
    static constexpr std::size_t eventsAtOnce = 64;

    explicit Prefetcher(RecordsBuilder& builder)
        : m_builder(builder)
    {
    }

    /// Returns the known threads that the events wake or switch in, for a tracker to fetch its own state of.
    std::span<const ThreadId> fetchFor(std::span<const Event> events);

private:
    void fetchThreads(std::span<const Event> events);
    void fetchTicks(std::span<const Event> events);

    RecordsBuilder& m_builder;
    std::vector<ThreadId> m_threads;
    std::vector<const Activity*> m_activities;
};

} // namespace tickscope::kernel
