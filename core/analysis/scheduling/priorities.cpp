#include "analysis/scheduling/priorities.h"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

namespace tickscope {

using namespace kernel;

namespace {

/// A run or a wait of a thread, in the course of which its priority may change.
struct RunOrWait {
    const Thread& thread;
    TimeRange range;

    /// The priority that holds throughout, if no change falls within the range.
    int steadyPriority;
};

std::size_t firstStepFrom(const Thread& thread, Nanos time)
{
    return thread.prioritySteps.partitionPoint([time](const PriorityStep& step) { return step.time < time; });
}

/// The priority just before the step with the index `next`. Only steps within the run or wait are relied on.
int priorityBefore(const RunOrWait& whole, std::size_t next)
{
    const Thread& thread = whole.thread;
    if (next > firstStepFrom(thread, whole.range.begin))
        return thread.prioritySteps[next - 1].to;
    if (next < firstStepFrom(thread, whole.range.end))
        return thread.prioritySteps[next].from;
    return whole.steadyPriority;
}

/// Cuts the part of `whole` that is in `range` at each change of priority, and calls `visit(piece, priority)`.
template <typename Visitor>
void forEachPriority(const RunOrWait& whole, TimeRange range, Visitor visit)
{
    const Column<PriorityStep>& steps = whole.thread.prioritySteps;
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
void forEachPriority(const Records& records, const Run& run, TimeRange range, Visitor visit)
{
    forEachPriority({records.threads[run.thread], run.range(), run.priority}, range, visit);
}

/// Sums up, by thread, who held a CPU against a waiting thread.
class Holders {
public:
    explicit Holders(const Records& records)
        : m_records(records)
    {
    }

    void addLessUrgent(const Cpu& cpu, TimeRange range, int waiterPriority)
    {
        for (const Run& run : cpu.runs.touching(range)) {
            forEachPriority(m_records, run, range, [&](TimeRange piece, int priority) {
                if (!m_records.profile->isMoreUrgent(waiterPriority, priority))
                    return;

                const Inversion inversion{.time = piece.length() - cpu.interrupts.timeIn(piece),
                                          .holder = &m_records.threads[run.thread],
                                          .holderPriority = priority,
                                          .waiterPriority = waiterPriority,
                                          .cpu = cpu.id};
                add(inversion, run.thread);
            });
        }
    }

    std::optional<Inversion> inversion() const
    {
        if (m_total == 0)
            return std::nullopt;

        const auto timeHeld = [](const auto& entry) { return entry.second.time; };
        const Holder& mainHolder = std::ranges::max_element(m_holders, {}, timeHeld)->second;
        Inversion inversion = mainHolder.longest;
        inversion.time = m_total;
        return inversion;
    }

private:
    struct Holder {
        Nanos time = 0;
        Inversion longest;
    };

    void add(const Inversion& piece, ThreadId thread)
    {
        Holder& holder = m_holders[thread];
        holder.time += piece.time;
        m_total += piece.time;
        if (piece.time > holder.longest.time)
            holder.longest = piece;
    }

    const Records& m_records;
    std::map<ThreadId, Holder> m_holders;
    Nanos m_total = 0;
};

} // namespace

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

std::optional<Inversion> inversionIn(const Records& records, const Thread& thread, const Wait& wait)
{
    const int first = priorityDuring(records, thread, wait).value_or(unknownPriority);
    const bool mayBeRealTime = records.profile->isRealTime(first) || !thread.prioritySteps.empty();
    if (!mayBeRealTime)
        return std::nullopt;

    Holders holders(records);
    for (const Queueing& queue : thread.queuesOf(wait)) {
        const auto cpu = queue.cpu ? records.cpus.find(*queue.cpu) : records.cpus.end();
        if (cpu == records.cpus.end())
            continue;

        forEachPriority({thread, wait.range(), first}, queue.range, [&](TimeRange piece, int priority) {
            if (records.profile->isRealTime(priority))
                holders.addLessUrgent(cpu->second, piece, priority);
        });
    }
    return holders.inversion();
}

} // namespace tickscope
