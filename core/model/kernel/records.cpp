#include "model/kernel/records.h"

#include <fmt/format.h>

#include <algorithm>

namespace tickscope::kernel {

std::string_view kindName(Kind kind)
{
    switch (kind) {
    case Kind::Thread:
        return "thread";
    case Kind::Irq:
        return "irq";
    case Kind::Softirq:
        return "softirq";
    case Kind::Work:
        return "work";
    case Kind::Spi:
        return "spi";
    case Kind::Timer:
        return "timer";
    case Kind::Power:
        return "power";
    case Kind::Marker:
        return "marker";
    case Kind::Function:
        return "function";
    case Kind::Event:
        return "event";
    }
    return {};
}

std::vector<Queueing> Thread::queuesOf(const Wait& wait) const
{
    std::vector<Queueing> queues;
    Nanos from = wait.start;
    std::size_t next = queueChanges.partitionPoint([&](const QueueChange& change) { return change.time <= from; });
    for (; next < queueChanges.size() && queueChanges[next].time <= wait.end; ++next) {
        queues.push_back({{from, queueChanges[next].time}, queueChanges[next].fromCpu});
        from = queueChanges[next].time;
    }
    queues.push_back({{from, wait.end}, wait.cpu});
    return queues;
}

std::span<const Interrupt> Activity::preemptedIn(TimeRange range) const
{
    const auto startOf = [](const Interrupt& interrupt) { return interrupt.span.start; };
    const auto first = std::ranges::lower_bound(preempted, range.begin, {}, startOf);
    return {first, std::ranges::upper_bound(first, preempted.end(), range.end, {}, startOf)};
}

Nanos Activity::ownTimeIn(TimeRange range) const
{
    if (inUse.exists())
        return inUse.timeIn(range);
    Nanos time = 0;
    for (const Lane& lane : lanes)
        time = saturatingSum(time, lane.spans.timeIn(range));
    return time - interruptedTimeIn(range);
}

Nanos Activity::interruptedTimeIn(TimeRange range) const
{
    Nanos time = 0;
    for (const Lane& lane : lanes)
        time = saturatingSum(time, lane.interrupted.timeIn(range));
    return time;
}

std::size_t Activity::countIn(TimeRange range) const
{
    std::size_t count = ticks.beginningIn(range).size() + preemptedIn(range).size();
    for (const Lane& lane : lanes) {
        if (!lane.holdsPieces)
            count += lane.spans.beginningIn(range).size();
    }
    return count;
}

std::vector<Downtime> CpuPower::downtimes() const
{
    std::vector<Downtime> existing;
    if (offline.exists())
        existing.push_back({"offline", offline});
    if (suspended.exists())
        existing.push_back({"suspended", suspended});
    return existing;
}

Nanos CpuPower::idleTimeIn(TimeRange range) const
{
    Nanos idle = offline.timeIn(range) + suspended.timeIn(range);
    for (const auto& [state, stays] : states) {
        if (state != activeState)
            idle += stays.timeIn(range);
    }
    return idle;
}

void CpuPower::sumIdleByFrequency()
{
    for (auto& [kilohertz, residency] : frequencies) {
        residency.idleBefore.append(0);
        for (const Span& span : residency.spans.all())
            residency.idleBefore.append(residency.idleBefore.back() + idleTimeIn(span.range()));
    }
}

Nanos CpuPower::idleTimeAt(const FrequencyResidency& residency, TimeRange range) const
{
    const auto spans = residency.spans.touching(range);
    if (spans.empty())
        return 0;

    const Nanos inSpans = residency.idleBefore[spans.end().index()] - residency.idleBefore[spans.begin().index()];
    const Nanos beforeRange = idleTimeIn({spans.front().start, std::max(spans.front().start, range.begin)});
    const Nanos afterRange = idleTimeIn({std::min(spans.back().end, range.end), spans.back().end});
    return inSpans - beforeRange - afterRange;
}

std::string Thread::title(const NameTable& names) const
{
    return threadTitle(names[name], pid, hasAddress);
}

Nanos Cpu::busyTimeIn(TimeRange range) const
{
    return runs.timeIn(range) + interrupts.timeIn(range) - timeInBoth(runs.untyped(), interrupts.untyped(), range);
}

Nanos Cpu::unknownTimeIn(TimeRange range) const
{
    return unknownRuns.timeIn(range) - timeInBoth(unknownRuns.untyped(), interrupts.untyped(), range);
}

const Thread* Records::threadWithPid(Pid pid, Nanos time) const
{
    const auto pidOf = [&](ThreadId id) { return threads[id].pid; };
    const Thread* found = nullptr;
    for (const ThreadId id : std::ranges::equal_range(threadsByPid, pid, {}, pidOf)) {
        if (threads[id].reusedPidAt.value_or(time) <= time)
            found = &threads[id];
    }
    return found;
}

std::optional<Wakeup> Records::wakeupOf(const Wait& wait) const
{
    return wait.wakeup ? std::optional(wakeups[*wait.wakeup]) : std::nullopt;
}

void Records::discardWakeup(WakeupId id)
{
    wakeups.change(id, [](Wakeup& wakeup) { wakeup.outcome = Wakeup::Outcome::Discarded; });
}

std::optional<RowId> Records::wakerRow(const Wakeup& wakeup) const
{
    switch (wakeup.wakerType) {
    case Waker::Type::Thread:
        return threads[wakeup.wakerId].row;
    case Waker::Type::Interrupt:
        return activities[wakeup.wakerId].row;
    default:
        return cpus.at(wakeup.wakerCpu).runRow;
    }
}

std::string_view Records::wakerName(const Wakeup& wakeup, const NameTable& names) const
{
    switch (wakeup.wakerType) {
    case Waker::Type::Thread:
        return names[threads[wakeup.wakerId].name];
    case Waker::Type::Interrupt:
        return names[activities[wakeup.wakerId].name];
    case Waker::Type::SomeIrq:
        return "irq";
    case Waker::Type::SomeSoftirq:
        return "softirq";
    case Waker::Type::Unknown:
        return "unknown";
    default:
        return "idle";
    }
}

std::string Records::wakerTitle(const Wakeup& wakeup, const NameTable& names) const
{
    switch (wakeup.wakerType) {
    case Waker::Type::Thread:
        return threads[wakeup.wakerId].title(names);
    case Waker::Type::Interrupt:
        return std::string(wakerName(wakeup, names));
    case Waker::Type::SomeIrq:
        return "an untraced interrupt";
    case Waker::Type::SomeSoftirq:
        return "an untraced softirq";
    default:
        // The idle task wakes nobody of its own accord, so a wake event in its name comes from something else.
        return "something untraced";
    }
}

const Profile& profileOf(const Trace& trace)
{
    const auto* records = trace.records<Records>();
    return records ? *records->profile : profile::linuxKernel;
}

} // namespace tickscope::kernel
