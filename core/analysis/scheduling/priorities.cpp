#include "analysis/scheduling/priorities.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace tickscope {

using namespace kernel;

std::size_t firstStepFrom(const Thread& thread, Nanos time)
{
    return thread.prioritySteps.partitionPoint([time](const PriorityStep& step) { return step.time < time; });
}

int priorityBefore(const RunOrWait& whole, std::size_t next)
{
    const Thread& thread = whole.thread;
    if (next > firstStepFrom(thread, whole.range.begin))
        return thread.prioritySteps[next - 1].to;
    if (next < firstStepFrom(thread, whole.range.end))
        return thread.prioritySteps[next].from;
    return whole.steadyPriority;
}

std::optional<int> priorityDuring(const Records& records, const Thread& thread, const Wait& wait)
{
    if (wait.wakeup)
        return records.wakeups[*wait.wakeup].priority;
    if (const auto preempted = thread.runs.endingAt(wait.start))
        return preempted->priority;
    return std::nullopt;
}

bool knowsPriorities(const Records& records)
{
    const auto hasPriority = [](const Thread& thread) {
        return !thread.runs.empty() && thread.runs.all().back().priority != unknownPriority;
    };
    return records.profile->urgent != Profile::Urgent::Unknown && std::ranges::any_of(records.threads, hasPriority);
}

Nanos timeBehindRightfulThreads(const Records& records, const Wakeup& wakeup)
{
    const Cpu& cpu = records.cpus.at(wakeup.cpu);
    const TimeRange wait{wakeup.time, wakeup.end};
    Nanos time = 0;
    for (const Run& run : cpu.runs.touching(wait)) {
        forEachPriority(records, run, wait, [&](TimeRange piece, int priority) {
            if (!records.profile->isMoreUrgent(wakeup.priority, priority))
                time += piece.length() - cpu.interrupts.timeIn(piece);
        });
    }
    return time;
}

std::optional<Priorities> prioritiesOfRun(const Records& records, const Run& run, TimeRange range)
{
    if (run.priority == unknownPriority)
        return std::nullopt;
    // Of two pieces with the same length, the greater priority is taken.
    std::pair<Nanos, int> longest{-1, 0};
    int least = std::numeric_limits<int>::max();
    int greatest = std::numeric_limits<int>::min();
    forEachPriority(records, run, range, [&](TimeRange piece, int priority) {
        longest = std::max(longest, {piece.length(), priority});
        if (piece.length() > 0) {
            least = std::min(least, priority);
            greatest = std::max(greatest, priority);
        }
    });

    // If every piece is empty, this is the only priority that is known.
    const int forLongest = longest.second;
    return Priorities{
        .longest = forLongest, .least = std::min(least, forLongest), .greatest = std::max(greatest, forLongest)};
}

} // namespace tickscope
