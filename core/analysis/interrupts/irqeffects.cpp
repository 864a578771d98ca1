#include "analysis/interrupts/irqeffects.h"

#include "analysis/kernel/common.h"
#include "analysis/scheduling/priorities.h"
#include "analysis/scheduling/waits.h"
#include "base/errors.h"

#include <algorithm>
#include <optional>
#include <string_view>

namespace tickscope {

using namespace kernel;

namespace {

const TableColumns columns{{"relation", {"Relation", "What it had to do with the interrupt"}, Unit::Text, Role::Key},
                           {"kind", {"Kind", "A thread, an interrupt, idle or unknown"}, Unit::Text, Role::Key},
                           {"comm", {"Name", "The thread or the interrupt"}, Unit::Text, Role::Key},
                           pidColumn,
                           {"time_us", {"Time", "Its part of the interrupt's duration"}, Unit::Duration, Role::Sum},
                           {"start_s", {"Start", "When it began"}, Unit::Timestamp},
                           {"cpu", {"CPU", "The interrupt's CPU"}, Unit::Id}};

/// Calls `visit` for each matched irq and softirq that touches the range.
template <typename Visitor>
void forEachInterrupt(const Records& records, TimeRange range, Visitor visit)
{
    for (const Activity& activity : records.activities) {
        if (!isInterrupt(activity))
            continue;
        for (const Activity::Lane& lane : activity.lanes)
            std::ranges::for_each(lane.spans.touching(range), visit);
    }
}

/// What the interrupt ran on top of: the innermost interrupt around it, or else whoever had the CPU.
Share findBeneath(const Trace& trace, const ActivitySpan& irq)
{
    const Records& records = kernelRecords(trace);
    const Cpu& cpu = records.cpus.at(irq.cpu);
    const Shares shares(trace);
    std::optional<ActivitySpan> outer;
    forEachInterrupt(records, irq.range(), [&](const ActivitySpan& span) {
        const bool encloses = span.start <= irq.start && span.end >= irq.end && span.duration() > irq.duration();
        const bool isInnermost = !outer || span.duration() < outer->duration();
        if (span.cpu == irq.cpu && encloses && isInnermost)
            outer = span;
    });
    if (outer)
        return shares.shareOf(records.activities[outer->activity], irq.duration(), outer->range());
    if (const auto run = cpu.runs.at(irq.range().middle())) {
        Share share = shares.shareOf(records.threads[run->thread], irq.duration(), run->range());
        share.priorities = Priorities::only(run->priority);
        return share;
    }

    const bool isUnknown = cpu.unknownRuns.at(irq.range().middle()).has_value();
    return anonymousShare(isUnknown ? ShareKind::Unknown : ShareKind::Idle, irq.duration(), {irq.range(), cpu.runRow});
}

std::vector<Share> findNested(const Trace& trace, const ActivitySpan& irq)
{
    const Records& records = kernelRecords(trace);
    Shares within(trace);
    within.addInterrupts(records.cpus.at(irq.cpu), irq.range());

    std::vector<Share> nested = within.sorted();
    const auto isItself = [&](const Share& share) {
        return share.location.row == records.activities[irq.activity].row;
    };
    std::erase_if(nested, isItself);
    return nested;
}

/// For how much of the interrupt the thread was queued on its CPU.
Nanos timeBehind(const ActivitySpan& irq, const Thread& thread, const Wait& wait)
{
    Nanos behind = 0;
    for (const Queueing& queue : thread.queuesOf(wait)) {
        if (queue.cpu == irq.cpu)
            behind += irq.range().overlap(queue.range);
    }
    return behind;
}

std::vector<Share> findWaiting(const Trace& trace, const ActivitySpan& irq)
{
    const Records& records = kernelRecords(trace);
    Shares waiting(trace);
    for (const Thread& thread : records.threads) {
        for (const Wait& wait : thread.waits.touching(irq.range())) {
            Share share = waiting.shareOf(thread, timeBehind(irq, thread, wait), wait.range());
            if (const auto priority = priorityDuring(records, thread, wait))
                share.priorities = Priorities::only(*priority);
            waiting.add(share);
        }
    }
    return waiting.sorted();
}

Table compute(const Query& query)
{
    const Records& records = kernelRecords(query.trace);
    const auto time = chosenTime(query);
    std::optional<ActivitySpan> chosen;
    // An irq comes before a softirq, however long that is.
    const auto rank = [&](const ActivitySpan& span) {
        return std::pair(records.activities[span.activity].kind == Kind::Irq, span.duration());
    };
    const TimeRange range = time ? TimeRange{*time, *time} : query.range;
    forEachInterrupt(records, range, [&](const ActivitySpan& span) {
        if (!chosen || rank(span) > rank(*chosen))
            chosen = span;
    });
    if (!chosen && time)
        throw UsageError("no interrupt is running at that time; without --at, the longest is taken");
    if (!chosen)
        throw UsageError("the range has no interrupt");
    return tableOfEffects(query.trace, *chosen, effectsOf(query.trace, *chosen));
}

} // namespace

IrqEffects effectsOf(const Trace& trace, const ActivitySpan& irq)
{
    return {
        .interrupted = {findBeneath(trace, irq)}, .nested = findNested(trace, irq), .waiting = findWaiting(trace, irq)};
}

Table tableOfEffects(const Trace& trace, const ActivitySpan& irq, const IrqEffects& effects)
{
    const Activity& activity = kernelRecords(trace).activities[irq.activity];
    Table table{.name = "explain-irq", .columns = columns, .timeUnit = trace.unit, .range = irq.range()};
    std::vector<Cells> rows;
    const auto add = [&](const char* relation, const std::vector<Share>& shares) {
        for (const Share& share : shares)
            rows.push_back({relation, textCell(kindName(share.kind)), textCell(share.name), integerCell(share.pid),
                            share.time, share.location.range.begin, integerCell(irq.cpu)});
    };

    add("itself", {Shares(trace).shareOf(activity, irq.duration(), irq.range())});
    add("interrupted", effects.interrupted);
    add("nested", effects.nested);
    add("waited", effects.waiting);
    table.setRows(std::move(rows));
    return table;
}

extern const Analysis explainIrqAnalysis{
    .name = "explain-irq",
    .title = "What it delayed",
    .help = "with --at: what an interrupt ran on top of, what nested in it, and who waited",
    .appliesTo = isKernelTrace,
    .hasData = hasInterrupts,
    .compute = compute,
    .columns = columns,
    .options = {&atOption},
    .isList = true};

} // namespace tickscope
