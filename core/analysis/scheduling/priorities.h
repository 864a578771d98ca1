#pragma once

#include "model/kernel/records.h"

#include <algorithm>
#include <optional>

namespace tickscope {

/// The priority that the thread had as it began to wait, if the trace says.
std::optional<int> priorityDuring(const kernel::Records& records, const kernel::Thread& thread,
                                  const kernel::Wait& wait);

/// Whether the trace gives any priority, and its system says which way they run.
bool knowsPriorities(const kernel::Records& records);

/// The part of a wait in which more urgent threads or equal ones had the CPU, as the scheduler means them to. A thread
/// whose priority is not known counts as one of them.
Nanos timeBehindRightfulThreads(const kernel::Records& records, const kernel::Wakeup& wakeup);

/// The priorities that a thread had over a stretch of time.
struct Priorities {
    /// The one that it had for longest.
    int longest = 0;
    int least = 0;
    int greatest = 0;

    /// Unset for a priority that the trace does not give.
    static std::optional<Priorities> only(int priority)
    {
        if (priority == kernel::unknownPriority)
            return std::nullopt;
        return Priorities{priority, priority, priority};
    }

    /// Makes `least` and `greatest` take in the other's.
    void widenTo(const Priorities& other)
    {
        least = std::min(least, other.least);
        greatest = std::max(greatest, other.greatest);
    }
};

/// Covers the part of the run that is in the range. Unset if the trace gives no priority.
std::optional<Priorities> prioritiesOfRun(const kernel::Records& records, const kernel::Run& run, TimeRange range);

/// A run or a wait of a thread, in the course of which its priority may change.
struct RunOrWait {
    const kernel::Thread& thread;
    TimeRange range;

    /// The priority that holds throughout, if no change falls within the range.
    int steadyPriority;
};

/// The index of the thread's first change of priority at or after that time.
std::size_t firstStepFrom(const kernel::Thread& thread, Nanos time);

/// The priority just before the step with the index `next`. Only steps within the run or wait are relied on.
int priorityBefore(const RunOrWait& whole, std::size_t next);

/// Cuts the part of `whole` that is in `range` at each change of priority, and calls `visit(piece, priority)`.
template <typename Visitor>
void forEachPriority(const RunOrWait& whole, TimeRange range, Visitor visit)
{
    const Column<kernel::PriorityStep>& steps = whole.thread.prioritySteps;
    TimeRange rest{std::max(whole.range.begin, range.begin), std::min(whole.range.end, range.end)};
    std::size_t next = firstStepFrom(whole.thread, rest.begin);
    int priority = priorityBefore(whole, next);

    for (; next < steps.size() && steps[next].time < rest.end; ++next) {
        visit(TimeRange{rest.begin, steps[next].time}, priority);
        rest.begin = steps[next].time;
        priority = steps[next].to;
    }
    visit(rest, priority);
}

template <typename Visitor>
void forEachPriority(const kernel::Records& records, const kernel::Run& run, TimeRange range, Visitor visit)
{
    forEachPriority({records.threads[run.thread], run.range(), run.priority}, range, visit);
}

} // namespace tickscope
