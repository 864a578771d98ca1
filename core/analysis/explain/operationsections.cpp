#include "analysis/explain/operationsections.h"

#include "analysis/explain/sections.h"
#include "analysis/explain/threadsections.h"
#include "analysis/kernel/common.h"
#include "analysis/spans/latency.h"
#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tickscope {

using namespace kernel;

namespace {

/// A thread that was blocked until a request was completed.
struct Waiter {
    const Thread* thread;
    TimeRange block;

    /// The thread that passed the completion on, as a file system's worker does. May be null.
    const Thread* through;
};

/// Follows the wakeups that a completion led to.
class WaiterFinder {
public:
    WaiterFinder(const Trace& trace, const Operation& request)
        : m_records(kernelRecords(trace))
        , m_request(request)
    {
    }

    std::vector<Waiter> find()
    {
        for (const Wakeup& wakeup : m_records.wakeupsIn({m_request.end, endOfHandling()})) {
            if (wakeup.wakerCpu == m_request.endCpu)
                follow(wakeup);
        }
        return std::move(m_waiters);
    }

private:
    /// A later wakeup on that CPU is another's: that of the next completion, or of whatever follows the interrupt.
    Nanos endOfHandling() const
    {
        constexpr Nanos longestWithoutInterrupt = 1'000'000;
        const Cpu& cpu = m_records.cpus.at(m_request.endCpu);
        const auto interrupt = cpu.interrupts.at(m_request.end);
        Nanos end = interrupt ? interrupt->end : m_request.end + longestWithoutInterrupt;
        if (const std::size_t next = cpu.switches.seekPast(m_request.end); next < cpu.switches.size())
            end = std::min(end, cpu.switches[next]);

        for (const Operation& other : m_records.operationsOf(Family::BlockIo).all) {
            if (other.start > end)
                break;
            if (other.isMatched && other.endCpu == m_request.endCpu && other.end > m_request.end)
                end = std::min(end, other.end - 1);
        }
        return end;
    }

    bool addIfBlocked(const Wakeup& wakeup, const Thread* through)
    {
        const Thread& thread = m_records.threads[wakeup.thread];
        const auto block = thread.blocked.endingAt(wakeup.time);
        if (!block || block->start > m_request.end)
            return false;
        m_waiters.push_back({&thread, block->range(), through});
        return true;
    }

    void follow(const Wakeup& wakeup)
    {
        if (addIfBlocked(wakeup, nullptr) || wakeup.outcome != Wakeup::Outcome::Ran)
            return;

        const Thread& worker = m_records.threads[wakeup.thread];
        const auto runs = worker.runs.beginningIn({wakeup.end, wakeup.end});
        if (runs.empty())
            return;
        for (const Wakeup& next : m_records.wakeupsIn(runs.front().range())) {
            if (next.wakerType == Waker::Type::Thread && next.wakerId == wakeup.thread)
                addIfBlocked(next, &worker);
        }
    }

    const Records& m_records;
    const Operation& m_request;
    std::vector<Waiter> m_waiters;
};

std::string describe(const Query& query, const Waiter& waiter)
{
    std::string text = waiter.thread->title(query.trace.names) + ", blocked";
    if (const std::string call = syscallAround(query, *waiter.thread, waiter.block); !call.empty())
        text += " in " + call;
    if (waiter.through)
        text += ", and woken through " + waiter.through->title(query.trace.names);
    return text;
}

} // namespace

std::optional<FoundOperation> findOperation(const Trace& trace, const Location& item)
{
    const TimeRange start{item.range.begin, item.range.begin};
    for (const Family family : families) {
        for (const Operation& operation :
             pairsBeginningIn(kernelRecords(trace).operationsOf(family).all, start, trace)) {
            if (operation.isMatched && operation.range() == item.range && operation.row == item.row)
                return FoundOperation{family, operation};
        }
    }
    return std::nullopt;
}

void addRequestSections(Explanation& explanation, const Query& query, const Operation& request)
{
    const Trace& trace = query.trace;
    const Operations::Group group = kernelRecords(trace).operationsOf(Family::BlockIo).groups[request.group];
    const std::string size = request.amount > 0 ? fmt::format(" of {} bytes", groupDigits(request.amount)) : "";
    explanation.headline = fmt::format("A {}{} on disk {} took {}.", trace.names[group.name], size,
                                       trace.names[group.scope], formatDuration(request.duration(), trace.unit));

    Explanation::Section section{.title = "Who waited for it"};
    const std::vector<Waiter> waiters = WaiterFinder(trace, request).find();
    addToCast(explanation, request.row);
    for (const Waiter& waiter : waiters) {
        const Location location{waiter.block, waiter.thread->row};
        section.parts.push_back({describe(query, waiter), waiter.block.length(), location, SpanStyle::Blocked});
        addToCast(explanation, waiter.thread->row);
        addToCast(explanation, waiter.thread->syscallRow);
    }
    addToCast(explanation, kernelRecords(trace).cpus.at(request.endCpu).row);

    if (!hasWakeups(trace))
        section.hint = "Record sched:sched_switch and sched:sched_waking to see that.";
    else if (waiters.empty())
        section.hint =
            "Its completion woke no blocked thread, as with read-ahead, write-back or one part of a larger transfer.";
    else
        explanation.headline += fmt::format(" Its completion ended the wait of {}.", describe(query, waiters.front()));
    explanation.sections.push_back(std::move(section));
}

} // namespace tickscope
