#include "analysis/scheduling/occupancy.h"

#include "analysis/scheduling/priorities.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>

namespace tickscope {

using namespace kernel;

namespace {

TimeRange clipped(const Span& span, TimeRange range)
{
    return {std::max(span.start, range.begin), std::min(span.end, range.end)};
}

} // namespace

Share Shares::shareOf(const Thread& thread, Nanos time, TimeRange piece) const
{
    return {"thread", m_trace.names[thread.name], thread.pid, std::nullopt, time, {piece, thread.row}};
}

Share Shares::shareOf(const Activity& activity, Nanos time, TimeRange piece) const
{
    return {kindName(activity.kind), m_trace.names[activity.name], 0, std::nullopt, time, {piece, activity.row}};
}

void Shares::add(Share share)
{
    if (share.time <= 0)
        return;
    const auto [entry, isNew] = m_shares.try_emplace({share.kind, share.name, share.pid}, share);
    if (isNew)
        return;
    Share& known = entry->second;
    share.time = known.time = saturatingSum(known.time, share.time);
    if (share.priorities && known.priorities) {
        Priorities& added = *share.priorities;
        Priorities& earlier = *known.priorities;
        added.least = earlier.least = std::min(added.least, earlier.least);
        added.greatest = earlier.greatest = std::max(added.greatest, earlier.greatest);
    }
    if (share.location.range.length() > known.location.range.length())
        known = share;
}

void Shares::addInterrupts(const Cpu& cpu, TimeRange range)
{
    for (const Span& span : cpu.interrupts.touching(range))
        add(shareOf(m_records.activities[span.value], range.overlap(span.range()), span.range()));
}

void Shares::addOccupancy(const Cpu& cpu, TimeRange range)
{
    const auto ownTime = [&](const Span& span) {
        return range.overlap(span.range()) - cpu.interrupts.timeIn(clipped(span, range));
    };
    addInterrupts(cpu, range);
    Nanos idle = range.length() - cpu.interrupts.timeIn(range);
    for (const Span& run : cpu.runs.touching(range)) {
        Share share = shareOf(m_records.threads[run.value], ownTime(run), run.range());
        share.priorities = prioritiesOfRun(m_records, run, range);
        idle -= share.time;
        add(share);
    }

    for (const Span& span : cpu.unknownRuns.touching(range)) {
        idle -= ownTime(span);
        add({"unknown", "unknown", 0, std::nullopt, ownTime(span), {clipped(span, range), cpu.runRow}});
    }

    add({"idle", "idle", 0, std::nullopt, idle, {range, cpu.idleRow ? cpu.idleRow : cpu.runRow}});
}

void Shares::addWait(const Thread& thread, const Span& wait, TimeRange range)
{
    for (const Queueing& queue : thread.queuesOf(wait)) {
        if (range.overlap(queue.range) == 0)
            continue;
        const TimeRange piece = clipped({queue.range.begin, queue.range.end}, range);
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
    // The wakers that have no row are named after their kind.
    const std::string_view kind = m_records.wakerName(wakeup, m_trace.names);
    Share share{kind, kind, 0, std::nullopt, piece.length(), {moment, m_records.wakerRow(wakeup)}};
    if (wakeup.wakerType == Waker::Type::Thread)
        share = shareOf(m_records.threads[wakeup.wakerId], piece.length(), moment);
    else if (wakeup.wakerType == Waker::Type::Interrupt)
        share = shareOf(m_records.activities[wakeup.wakerId], piece.length(), moment);
    add(share);
}

void Shares::addUnknown(TimeRange piece)
{
    add({"unknown", "unknown", 0, std::nullopt, piece.length(), {piece}});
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
