#include "analysis/scheduling/priorities.h"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

namespace tickscope {

using namespace kernel;

namespace {

/// Calls `visit(piece, priority)` for each piece of `range`, within a run or a wait that covers `whole`.
/// `steady` is the priority if nothing changed it in that run or wait.
template <typename Visitor>
void forEachPriority(const Thread& thread, TimeRange whole, int steady, TimeRange range, Visitor visit)
{
    const Column<PriorityStep>& steps = thread.prioritySteps;
    const auto firstFrom = [&](Nanos time) {
        return steps.partitionPoint([time](const PriorityStep& step) { return step.time < time; });
    };
    TimeRange rest{std::max(whole.begin, range.begin), std::min(whole.end, range.end)};
    std::size_t next = firstFrom(rest.begin);
    int priority = next > firstFrom(whole.begin) ? steps[next - 1].to
                 : next < firstFrom(whole.end)   ? steps[next].from
                                                 : steady;
    for (; next < steps.size() && steps[next].time < rest.end; ++next) {
        visit(TimeRange{rest.begin, steps[next].time}, priority);
        rest.begin = steps[next].time;
        priority = steps[next].to;
    }
    visit(rest, priority);
}

template <typename Visitor>
void forEachPriority(const Records& records, const Span& run, TimeRange range, Visitor visit)
{
    forEachPriority(records.threads[run.value], run.range(), RunDetail::of(run).priority, range, visit);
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
        for (const Span& run : cpu.runs.touching(range)) {
            forEachPriority(m_records, run, range, [&](TimeRange piece, int priority) {
                if (m_records.isMoreUrgent(waiterPriority, priority))
                    add({piece.length() - cpu.interrupts.timeIn(piece), &m_records.threads[run.value], priority,
                         waiterPriority, cpu.id},
                        run.value);
            });
        }
    }

    std::optional<Inversion> inversion() const
    {
        if (m_total == 0)
            return std::nullopt;
        Inversion inversion = std::ranges::max_element(m_holders, {}, [](const auto& entry) {
                                  return entry.second.time;
                              })->second.longest;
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

std::optional<int> priorityDuring(const Records& records, const Thread& thread, const Span& wait)
{
    if (wait.value != none)
        return records.wakeups[wait.value].priority;
    for (const Span& run : thread.runs.touching({wait.start, wait.start})) {
        if (run.end == wait.start)
            return RunDetail::of(run).priority;
    }
    return std::nullopt;
}

std::optional<Priorities> prioritiesOfRun(const Records& records, const Span& run, TimeRange range)
{
    if (RunDetail::of(run).priority == unknownPriority)
        return std::nullopt;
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
    return Priorities{longest.second, std::min(least, longest.second), std::max(greatest, longest.second)};
}

std::optional<Inversion> inversionIn(const Records& records, const Thread& thread, const Span& wait)
{
    const int first = priorityDuring(records, thread, wait).value_or(unknownPriority);
    if (!records.isRealTime(first) && thread.prioritySteps.empty())
        return std::nullopt;

    Holders holders(records);
    for (const Queueing& queue : thread.queuesOf(wait)) {
        const auto cpu = queue.cpu ? records.cpus.find(*queue.cpu) : records.cpus.end();
        forEachPriority(thread, wait.range(), first, queue.range, [&](TimeRange piece, int priority) {
            if (cpu != records.cpus.end() && records.isRealTime(priority))
                holders.addLessUrgent(cpu->second, piece, priority);
        });
    }
    return holders.inversion();
}

} // namespace tickscope
