#include "analysis/power/exitcause.h"

#include "analysis/kernel/common.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace tickscope {

using namespace kernel;

namespace {

/// Interrupts that follow each other this closely were pending together.
constexpr Nanos burstGap = 100'000;

/// A CPU that slept with interrupts off takes the one that woke it within this time.
constexpr Nanos latestAfterExit = 1'000'000;

/// A place among the pieces of a CPU's interrupts.
using PieceCursor = SpanCursor<ActivitySpan>;
using Pieces = SpanRange<ActivitySpan>;

class CauseFinder {
public:
    CauseFinder(const Trace& trace, const Cpu& cpu, const Stay& stay)
        : m_trace(trace)
        , m_records(kernelRecords(trace))
        , m_cpu(cpu)
        , m_stay(stay)
    {
    }

    ExitCause find(TimeRange awake) const
    {
        const auto runs = m_cpu.runs.beginningIn(awake);
        const auto remote = runs.empty() ? std::nullopt : remoteWakeupOf(runs.front());

        std::optional<PieceCursor> irq = irqWithinStay();
        if (!irq) {
            const Nanos firstRun = runs.empty() ? awake.end : runs.front().start;
            const Nanos latest = std::min({awake.end, m_stay.end + latestAfterExit, firstRun});
            irq = firstIrq(m_cpu.interrupts.beginningIn({m_stay.end, latest}));
            // A polling CPU sees the wakeup by itself, and whatever interrupt comes next is chance.
            if (remote && irq && !isIpi(**irq))
                irq.reset();
        }

        if (irq)
            return causeOf(handlingOf(*irq), remote);
        if (remote)
            return {ExitCause::Type::Wakeup, "wakeup", describe(*remote)};
        if (const auto woken = m_cpu.interrupts.empty() ? threadWokenHere(awake, runs) : std::nullopt)
            return {ExitCause::Type::Wakeup, "wakeup", fmt::format("woke {}", threadName(*woken))};
        return {};
    }

private:
    const Activity& activityOf(const ActivitySpan& span) const { return m_records.activities[span.activity]; }
    std::string_view nameOf(const ActivitySpan& span) const { return m_trace.names[activityOf(span).name]; }
    std::string_view threadName(ThreadId thread) const { return m_trace.names[m_records.threads[thread].name]; }
    bool isSoftirq(const ActivitySpan& piece) const { return activityOf(piece).kind == Kind::Softirq; }

    bool isIpi(const ActivitySpan& irq) const
    {
        const Purpose purpose = activityOf(irq).purpose;
        return purpose == Purpose::Ipi || purpose == Purpose::IpiHandler || purpose == Purpose::IpiReason;
    }

    std::optional<PieceCursor> firstIrq(const Pieces& pieces) const
    {
        const auto isIrq = [this](const ActivitySpan& piece) { return activityOf(piece).kind == Kind::Irq; };
        const PieceCursor found = std::ranges::find_if(pieces, isIrq);
        return found == pieces.end() ? std::nullopt : std::optional(found);
    }

    /// The first of the stay's last burst: the CPU evidently slept on after earlier ones.
    std::optional<PieceCursor> irqWithinStay() const
    {
        Pieces pieces = m_cpu.interrupts.beginningIn(m_stay.range());
        while (!pieces.empty() && pieces.front().end <= m_stay.start)
            pieces = pieces.after(1);
        if (pieces.empty() || m_stay.end - pieces.back().end > latestAfterExit)
            return std::nullopt;

        PieceCursor first = pieces.end().previous();
        while (first != pieces.begin() && pauseBefore(first) < burstGap)
            --first;
        return firstIrq({first, pieces.end()});
    }

    static Nanos pauseBefore(PieceCursor piece) { return (*piece).start - (*piece.previous()).end; }

    /// The wakeup from another CPU, during the stay or before, that the run follows from.
    std::optional<Wakeup> remoteWakeupOf(const Run& run) const
    {
        for (const Wait& wait : m_records.threads[run.thread].waits.touching({run.start, run.start})) {
            const auto wakeup = wait.end == run.start ? m_records.wakeupOf(wait) : std::nullopt;
            if (wakeup && wait.start <= m_stay.end && wakeup->wakerCpu != m_cpu.id)
                return wakeup;
        }
        return std::nullopt;
    }

    /// Where interrupts were not recorded, the first thread that the CPU woke or ran as it left the stay.
    std::optional<ThreadId> threadWokenHere(TimeRange awake, const SpanRange<Run>& runs) const
    {
        const Nanos firstRun = runs.empty() ? awake.end : runs.front().start;
        const Nanos latest = std::min(m_stay.end + latestAfterExit, firstRun);
        // A CPU that sleeps with interrupts on handles one before it logs the stay's end.
        for (const Wakeup& wakeup :
             m_records.wakeupsIn({std::max(m_stay.start, m_stay.end - latestAfterExit), latest})) {
            if (wakeup.wakerCpu == m_cpu.id)
                return wakeup.thread;
        }

        const bool followsUnseenWakeup = m_records.wakeups.empty() && !runs.empty() && firstRun == latest;
        return followsUnseenWakeup ? std::optional(runs.front().thread) : std::nullopt;
    }

    std::string describe(const Wakeup& remote) const
    {
        return fmt::format("{} woke {}", m_records.wakerName(remote, m_trace.names), threadName(remote.thread));
    }

    /// The pieces of the interrupt, of the softirqs that follow it at once, and of whatever nests in them.
    Pieces handlingOf(PieceCursor irq) const
    {
        // Keeps the work for each exit bounded, in a storm of interrupts.
        constexpr std::size_t mostPieces = 64;
        PieceCursor end = irq.next();
        for (; !end.atEnd() && end.index() - irq.index() < mostPieces; ++end) {
            const Nanos pause = pauseBefore(end);
            const bool belongs = pause <= 0 || (isSoftirq(*end) && pause < burstGap);
            if (!belongs)
                break;
        }
        return {irq, end};
    }

    ExitCause causeOf(const Pieces& handling, const std::optional<Wakeup>& remote) const
    {
        const ActivitySpan irq = handling.front();
        if (!isIpi(irq))
            return {ExitCause::Type::Interrupt, nameOf(irq), describeWork(handling)};

        const auto sender = describeSender(irq, remote);
        return {ExitCause::Type::Ipi, reasonOfIpi(handling), sender ? *sender : describeWork(handling)};
    }

    std::string_view reasonOfIpi(const Pieces& handling) const
    {
        const Pieces nested = handling.after(1);
        const bool namesReason = activityOf(handling.front()).purpose == Purpose::IpiHandler && !nested.empty()
                              && activityOf(nested.front()).purpose == Purpose::IpiReason;
        return nameOf(namesReason ? nested.front() : handling.front());
    }

    std::optional<std::string> describeSender(const ActivitySpan& ipi, const std::optional<Wakeup>& remote) const
    {
        if (remote)
            return describe(*remote);

        const auto sent = m_cpu.ipis.beginningIn({m_stay.start, ipi.start});
        if (sent.empty())
            return std::nullopt;
        if (sent.front().sender == none)
            return fmt::format("sent by cpu{}", sent.front().senderCpu);
        return fmt::format("sent by {}", threadName(sent.front().sender));
    }

    /// What the interrupt did: the timer that it ran, the thread that it woke, or else the softirq that it raised.
    std::string describeWork(const Pieces& handling) const
    {
        const TimeRange range{handling.front().start, handling.back().end};
        const auto timers = m_cpu.timers.beginningIn(range);
        if (!timers.empty() && activityOf(timers.front()).purpose != Purpose::SleepTimer)
            return std::string(nameOf(timers.front()));

        for (const Wakeup& wakeup : m_records.wakeupsIn(range)) {
            if (wakeup.wakerCpu == m_cpu.id)
                return fmt::format("{} {}", timers.empty() ? "woke" : "timer of", threadName(wakeup.thread));
        }
        if (!timers.empty())
            return std::string(nameOf(timers.front()));

        const auto softirq = handling.findIf([this](const ActivitySpan& piece) { return isSoftirq(piece); });
        return softirq ? fmt::format("ran {}", nameOf(*softirq)) : "";
    }

    const Trace& m_trace;
    const Records& m_records;
    const Cpu& m_cpu;
    Stay m_stay;
};

} // namespace

ExitCause findExitCause(const Trace& trace, const Cpu& cpu, const Stay& stay, TimeRange awake)
{
    return CauseFinder(trace, cpu, stay).find(awake);
}

} // namespace tickscope
