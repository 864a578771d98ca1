#include "analysis/interrupts/irqeffects.h"

#include "analysis/kernel/common.h"
#include "analysis/scheduling/priorities.h"
#include "analysis/scheduling/waits.h"

#include <algorithm>
#include <optional>
#include <string_view>

namespace tickscope {

using namespace kernel;

namespace {

const std::vector<TableColumn> columns{{"relation", Unit::Text, Role::Key},
                                       {"kind", Unit::Text, Role::Key},
                                       {"comm", Unit::Text, Role::Key},
                                       {"pid", Unit::Id},
                                       {"time_us", Unit::Duration, Role::Sum},
                                       {"start_s", Unit::Timestamp},
                                       {"cpu", Unit::Id}};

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

Share findBeneath(const Trace& trace, const Span& irq)
{
    const Records& records = kernelRecords(trace);
    const Cpu& cpu = records.cpus.at(CpuId(irq.detail));
    const Shares shares(trace);
    const Span* outer = nullptr;
    forEachInterrupt(records, irq.range(), [&](const Span& span) {
        if (span.detail == irq.detail && span.start <= irq.start && span.end >= irq.end
            && span.duration() > irq.duration() && (!outer || span.duration() < outer->duration()))
            outer = &span;
    });
    if (outer)
        return shares.shareOf(records.activities[outer->value], irq.duration(), outer->range());
    if (const Span* run = cpu.runs.at(irq.range().middle())) {
        Share share = shares.shareOf(records.threads[run->value], irq.duration(), run->range());
        share.priorities = Priorities::only(RunDetail::of(*run).priority);
        return share;
    }

    const std::string_view kind = cpu.unknownRuns.at(irq.range().middle()) ? "unknown" : "idle";
    return {kind, kind, 0, std::nullopt, irq.duration(), {irq.range(), cpu.runRow}};
}

Table compute(const Query& query)
{
    const Records& records = kernelRecords(query.trace);
    const auto time = chosenTime(query);
    const Span* chosen = nullptr;
    const auto rank = [&](const Span& span) {
        return std::pair(records.activities[span.value].kind == Kind::Irq, span.duration());
    };
    forEachInterrupt(records, time ? TimeRange{*time, *time} : query.range, [&](const Span& span) {
        if (!chosen || rank(span) > rank(*chosen))
            chosen = &span;
    });
    if (!chosen)
        throw UsageError(time ? "no interrupt is running at that time; without --at, the longest is taken"
                              : "the range has no interrupt");
    return tableOfEffects(query.trace, *chosen, effectsOf(query.trace, *chosen));
}

} // namespace

IrqEffects effectsOf(const Trace& trace, const Span& irq)
{
    const Records& records = kernelRecords(trace);
    Shares within(trace);
    within.addInterrupts(records.cpus.at(CpuId(irq.detail)), irq.range());
    std::vector<Share> nested = within.sorted();
    std::erase_if(nested, [&](const Share& share) { return share.location.row == records.activities[irq.value].row; });

    Shares waiting(trace);
    for (const Thread& thread : records.threads) {
        for (const Span& wait : thread.waits.touching(irq.range())) {
            Nanos behind = 0;
            for (const Queueing& queue : thread.queuesOf(wait))
                behind += queue.cpu == irq.detail ? irq.range().overlap(queue.range) : 0;
            Share share = waiting.shareOf(thread, behind, wait.range());
            if (const auto priority = priorityDuring(records, thread, wait))
                share.priorities = Priorities::only(*priority);
            waiting.add(share);
        }
    }
    return {{findBeneath(trace, irq)}, std::move(nested), waiting.sorted()};
}

Table tableOfEffects(const Trace& trace, const Span& irq, const IrqEffects& effects)
{
    const Activity& activity = kernelRecords(trace).activities[irq.value];
    Table table{.name = "explain-irq", .columns = columns, .timeUnit = trace.unit, .range = irq.range()};
    std::vector<Cells> rows;
    const auto add = [&](const char* relation, const std::vector<Share>& shares) {
        for (const Share& share : shares)
            rows.push_back({relation, textCell(share.kind), textCell(share.name), integerCell(share.pid), share.time,
                            share.location.range.begin, integerCell(irq.detail)});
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
