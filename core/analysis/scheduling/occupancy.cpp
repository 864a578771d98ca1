#include "analysis/scheduling/occupancy.h"

#include "analysis/scheduling/priorities.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>

namespace tickscope {

using namespace kernel;

namespace {

TimeRange clipped(TimeRange piece, TimeRange range)
{
    return {std::max(piece.begin, range.begin), std::min(piece.end, range.end)};
}

/// The kind of share for a waker that is neither a known thread nor a traced interrupt.
ShareKind kindOfAnonymous(Waker::Type waker)
{
    switch (waker) {
    case Waker::Type::SomeIrq:
        return ShareKind::Irq;
    case Waker::Type::SomeSoftirq:
        return ShareKind::Softirq;
    case Waker::Type::Idle:
        return ShareKind::Idle;
    default:
        return ShareKind::Unknown;
    }
}

} // namespace

std::string_view kindName(ShareKind kind)
{
    constexpr std::array<std::string_view, 6> names{"idle", "irq", "softirq", "switch", "thread", "unknown"};
    return names[std::size_t(kind)];
}

std::string titleOf(const Share& share)
{
    return share.kind == ShareKind::Thread ? threadTitle(share.name, share.pid, share.hasAddress)
                                           : std::string(share.name);
}

Share anonymousShare(ShareKind kind, Nanos time, const Location& location)
{
    return {.kind = kind, .name = kindName(kind), .time = time, .location = location};
}

Share Shares::shareOf(const Thread& thread, Nanos time, TimeRange piece) const
{
    return {.kind = ShareKind::Thread,
            .name = m_trace.names[thread.name],
            .pid = thread.pid,
            .hasAddress = thread.hasAddress,
            .time = time,
            .location = {piece, thread.row}};
}

Share Shares::shareOf(const Activity& activity, Nanos time, TimeRange piece) const
{
    const ShareKind kind = activity.kind == Kind::Softirq ? ShareKind::Softirq : ShareKind::Irq;
    return {.kind = kind, .name = m_trace.names[activity.name], .time = time, .location = {piece, activity.row}};
}

void Shares::add(Share share)
{
    if (share.time <= 0)
        return;
    const auto [entry, isNew] = m_shares.try_emplace({share.kind, share.name, share.pid}, share);
    if (isNew)
        return;
    Share& known = entry->second;
    const Nanos total = saturatingSum(known.time, share.time);
    if (share.priorities && known.priorities) {
        known.priorities->widenTo(*share.priorities);
        share.priorities->widenTo(*known.priorities);
    }

    // The longest piece gives the sum its location and its main priority.
    if (share.location.range.length() > known.location.range.length())
        known = share;
    known.time = total;
}

void Shares::addInterrupts(const Cpu& cpu, TimeRange range)
{
    for (const ActivitySpan& span : cpu.interrupts.touching(range))
        add(shareOf(m_records.activities[span.activity], range.overlap(span.range()), span.range()));
}

void Shares::addOccupancy(const Cpu& cpu, TimeRange range)
{
    const auto ownTime = [&](TimeRange piece) {
        return range.overlap(piece) - cpu.interrupts.timeIn(clipped(piece, range));
    };
    addInterrupts(cpu, range);
    Nanos idle = range.length() - cpu.interrupts.timeIn(range);
    for (const Run& run : cpu.runs.touching(range)) {
        Share share = shareOf(m_records.threads[run.thread], ownTime(run.range()), run.range());
        share.priorities = prioritiesOfRun(m_records, run, range);
        idle -= share.time;
        add(share);
    }

    for (const Span& span : cpu.unknownRuns.touching(range)) {
        const Nanos time = ownTime(span.range());
        idle -= time;
        add(anonymousShare(ShareKind::Unknown, time, {clipped(span.range(), range), cpu.runRow}));
    }

    for (const Span& span : cpu.switching.touching(range)) {
        const Nanos time = ownTime(span.range());
        idle -= time;
        add(anonymousShare(ShareKind::Switch, time, {clipped(span.range(), range), cpu.runRow}));
    }
    add(anonymousShare(ShareKind::Idle, idle, {range, cpu.idleRow ? cpu.idleRow : cpu.runRow}));
}

void Shares::addWait(const Thread& thread, const Wait& wait, TimeRange range)
{
    for (const Queueing& queue : thread.queuesOf(wait)) {
        if (range.overlap(queue.range) == 0)
            continue;
        const TimeRange piece = clipped(queue.range, range);
        const auto cpu = queue.cpu ? m_records.cpus.find(*queue.cpu) : m_records.cpus.end();
        if (cpu == m_records.cpus.end())
            addUnknown(piece);
        else
            addOccupancy(cpu->second, piece);
    }
}

void Shares::addWaker(const Wakeup& wakeup, TimeRange piece)
{
    const TimeRange moment{wakeup.time, wakeup.time};
    if (wakeup.wakerType == Waker::Type::Thread)
        add(shareOf(m_records.threads[wakeup.wakerId], piece.length(), moment));
    else if (wakeup.wakerType == Waker::Type::Interrupt)
        add(shareOf(m_records.activities[wakeup.wakerId], piece.length(), moment));
    else
        add(anonymousShare(kindOfAnonymous(wakeup.wakerType), piece.length(), {moment, m_records.wakerRow(wakeup)}));
}

void Shares::addUnknown(TimeRange piece)
{
    add(anonymousShare(ShareKind::Unknown, piece.length(), {piece}));
}

std::vector<Share> Shares::sorted() const
{
    std::vector<Share> shares;
    shares.reserve(m_shares.size());
    for (const auto& [key, share] : m_shares)
        shares.push_back(share);
    std::ranges::stable_sort(shares, std::greater(), &Share::time);
    return shares;
}

} // namespace tickscope
