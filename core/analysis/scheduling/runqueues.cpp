#include "analysis/scheduling/runqueues.h"

#include "analysis/kernel/common.h"
#include "base/parallel.h"
#include "base/sharedresults.h"
#include "base/sorting.h"

#include <algorithm>
#include <array>

namespace tickscope {

using namespace kernel;

namespace {

/// When threads joined one CPU's queue and when they left it, in any order.
struct QueueEdges {
    PackedColumn<Nanos> joins;
    PackedColumn<Nanos> leaves;
};

std::map<CpuId, QueueEdges> findEdges(const Records& records, const Progress& progress)
{
    std::map<CpuId, QueueEdges> edges;
    for (const Thread& thread : records.threads) {
        progress.throwIfCancelled();
        const auto add = [&](const Queueing& queueing) {
            const auto cpu = queueing.cpu ? queueing.cpu : thread.lastQueue;
            if (!cpu || queueing.range.length() == 0)
                return;
            QueueEdges& own = edges[*cpu];
            own.joins.append(queueing.range.begin);
            own.leaves.append(queueing.range.end);
        };

        for (const Wait& wait : thread.waits.all()) {
            // Most threads never migrate while they wait, and are spared a list for each wait.
            if (thread.queueChanges.empty())
                add({wait.range(), wait.cpu});
            else
                std::ranges::for_each(thread.queuesOf(wait), add);
        }
    }
    return edges;
}

Column<Nanos> sorted(PackedColumn<Nanos> edges)
{
    Column<Nanos> times;
    times.reserve(edges.size());
    edges.forEach(0, edges.size(), [&](Nanos time) { times.append(time); });
    sortNumbers(times);
    return times;
}

CounterTrack depthOfWaits(QueueEdges edges, Nanos start)
{
    const Column<Nanos> joins = sorted(std::move(edges.joins));
    const Column<Nanos> leaves = sorted(std::move(edges.leaves));
    CounterTrack depth;
    if (joins.empty() || joins[0] > start)
        depth.append(start, 0);

    const Nanos* join = joins.begin();
    for (const Nanos* leave = leaves.begin(); leave != leaves.end();) {
        const Nanos time = join != joins.end() ? std::min(*join, *leave) : *leave;
        const auto isLater = [time](Nanos edge) { return edge > time; };
        join = std::find_if(join, joins.end(), isLater);
        leave = std::find_if(leave, leaves.end(), isLater);
        depth.append(time, double((join - joins.begin()) - (leave - leaves.begin())));
    }
    return depth;
}

/// The scheduler's count includes the thread that is running.
CounterTrack depthOfCounts(const CounterTrack& runnable)
{
    CounterTrack depth;
    for (std::size_t number = 0; number < runnable.size(); ++number)
        depth.append(runnable.point(number).time, std::max(0.0, runnable.point(number).value - 1));
    return depth;
}

/// Where events were lost on any CPU, a queue is not empty but unknown.
CounterTrack withoutGaps(CounterTrack depth, const SpanTrack& gaps)
{
    depth.finish();
    if (gaps.empty())
        return depth;

    CounterTrack known;
    for (std::size_t number = 0; number < depth.size(); ++number) {
        if (!gaps.at(depth.point(number).time))
            known.append(depth.point(number).time, depth.point(number).value);
    }
    for (const Span& gap : gaps.all()) {
        known.appendEnd(gap.start);
        if (const auto step = depth.at(gap.end))
            known.append(gap.end, step->value);
    }
    known.finish();
    return known;
}

/// Walks several tracks as one, in order of start.
class MergedSpans {
public:
    MergedSpans(std::initializer_list<const SpanTrack*> tracks, TimeRange range)
    {
        for (const SpanTrack* track : tracks) {
            if (const SpanRange<> spans = track->touching(range); !spans.empty())
                m_rests.push_back(spans);
        }
    }

    std::optional<Span> next()
    {
        if (m_rests.empty())
            return std::nullopt;

        const auto first =
            std::ranges::min_element(m_rests, {}, [](const SpanRange<>& rest) { return rest.front().start; });
        const Span span = first->front();
        *first = first->after(1);
        if (first->empty())
            m_rests.erase(first);
        return span;
    }

private:
    std::vector<SpanRange<>> m_rests;
};

SpanTrack backlogOf(const Cpu& cpu, const CounterTrack& depth, TimeRange whole)
{
    SpanTrack backlog;
    MergedSpans busy({&cpu.runs.untyped(), &cpu.interrupts.untyped()}, whole);
    Nanos doneUntil = whole.begin;
    std::size_t next = 0;
    while (const auto span = busy.next()) {
        // Interrupts lie over runs, whose time has been gone through already.
        for (Nanos from = std::max(doneUntil, span->start); from < span->end; from = doneUntil) {
            next = depth.seek(from + 1, next);
            doneUntil = next < depth.size() ? std::min(span->end, depth.point(next).time) : span->end;
            if (next > 0 && depth.point(next - 1).value > 0)
                backlog.appendMerging({from, doneUntil});
        }
    }
    backlog.finishWithoutGrid();
    return backlog;
}

std::shared_ptr<const RunQueues> buildRunQueues(const Trace& trace, const Progress& progress)
{
    const Records& records = kernelRecords(trace);
    std::map<CpuId, QueueEdges> edges = findEdges(records, progress);
    auto queues = std::make_shared<RunQueues>(RunQueues{trace.shared_from_this()});
    std::vector<CpuId> ids;
    for (const auto& [id, cpu] : records.cpus) {
        if (!records.runnable.contains(id) && !(cpu.hasSwitches() && records.showsWaits))
            continue;
        ids.push_back(id);
        queues->byCpu.try_emplace(id);
        edges.try_emplace(id);
    }

    forEachInParallel(ids.size(), trace.events.size(), [&](std::size_t task) {
        progress.throwIfCancelled();
        const CpuId id = ids[task];
        const auto counted = records.runnable.find(id);
        RunQueues::Queue& queue = queues->byCpu.at(id);
        CounterTrack depth = counted != records.runnable.end()
                               ? depthOfCounts(*counted->second)
                               : depthOfWaits(std::move(edges.at(id)), trace.range.begin);
        queue.depth = withoutGaps(std::move(depth), records.gaps);
        queue.backlog = backlogOf(records.cpus.at(id), queue.depth, trace.range);
    });

    std::vector<const SpanTrack*> backlogs;
    backlogs.reserve(ids.size());
    for (const auto& [id, queue] : queues->byCpu)
        backlogs.push_back(&queue.backlog);
    queues->backlog = uniteTracks(backlogs);
    return queues;
}

} // namespace

bool hasRunQueues(const Trace& trace)
{
    const Records& records = kernelRecords(trace);
    return (records.hasSwitches && records.showsWaits) || !records.runnable.empty();
}

std::shared_ptr<const RunQueues> findRunQueues(const Trace& trace, const Progress& progress)
{
    static SharedResults<const Trace*, RunQueues> results;
    return results.get(&trace, [&] { return buildRunQueues(trace, progress); });
}

void forEachIdleStretch(const Cpu& cpu, TimeRange range, const std::function<void(TimeRange)>& visit)
{
    if (!cpu.hasSwitches())
        return;

    MergedSpans notIdle({&cpu.runs.untyped(), &cpu.interrupts.untyped(), &cpu.unknownRuns.untyped(),
                         &cpu.switching.untyped(), &cpu.gaps.untyped(), &cpu.power.offline.untyped(),
                         &cpu.power.suspended.untyped()},
                        range);
    Nanos from = range.begin;
    while (const auto span = notIdle.next()) {
        if (span->start > from)
            visit({from, span->start});
        from = std::max(from, span->end);
    }
    if (from < range.end)
        visit({from, range.end});
}

Nanos idleWhileQueued(const RunQueues& queues, const Cpu& cpu, TimeRange range)
{
    // A CPU has no backlog of its own while it is idle.
    Nanos time = 0;
    forEachIdleStretch(cpu, range, [&](TimeRange idle) { time += queues.backlog.timeIn(idle); });
    return time;
}

} // namespace tickscope
