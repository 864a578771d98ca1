#include "analysis/kernel/thresholds.h"

#include "analysis/overlays/highlights.h"
#include "base/limits.h"

#include <optional>

namespace tickscope {

using namespace kernel;

const OptionSpec irqThresholdOption{.name = "irq-threshold",
                                    .type = OptionType::Microseconds,
                                    .label = "Irq threshold",
                                    .help = "Highlight interrupts that last longer than this many microseconds",
                                    .defaultValue = "1000",
                                    .recall = Recall::Applied};
const OptionSpec softirqThresholdOption{.name = "softirq-threshold",
                                        .type = OptionType::Microseconds,
                                        .label = "Softirq threshold",
                                        .help = "Also highlight softirqs that last longer than this many microseconds",
                                        .recall = Recall::Applied,
                                        .isOnlyForLinux = true};
const OptionSpec wakeupThresholdOption{
    .name = "wakeup-threshold",
    .type = OptionType::Microseconds,
    .label = "Wakeup threshold",
    .help = "Also highlight wakeups whose timer lateness plus wait is longer than this many microseconds",
    .recall = Recall::Applied};

std::optional<Nanos> thresholdFor(const Activity& activity, const Query& query)
{
    if (!isInterrupt(activity) || query.trace.unit == TimeUnit::Ticks)
        return std::nullopt;
    return query.options.duration(activity.kind == Kind::Irq ? irqThresholdOption : softirqThresholdOption);
}

std::vector<Interrupt> findSlowInterrupts(const Query& query)
{
    std::vector<Interrupt> slow;
    for (const Activity& activity : kernelRecords(query.trace).activities) {
        const auto threshold = thresholdFor(activity, query);
        if (!threshold)
            continue;
        query.progress.throwIfCancelled();
        activity.forEachInterrupt(query.range, [&](const Interrupt& interrupt) {
            if (interrupt.duration > *threshold)
                slow.push_back(interrupt);
        });
    }

    std::ranges::stable_sort(slow, {}, [](const Interrupt& interrupt) {
        return std::tuple(interrupt.span.start, interrupt.span.cpu, -interrupt.span.end);
    });
    return slow;
}

std::optional<TimeRange> sufferedDelay(const Wakeup& wakeup)
{
    if (wakeup.outcome != Wakeup::Outcome::Ran || wakeup.kind == WakeKind::WakeupNew)
        return std::nullopt;

    // The lateness is negative where no timer is known.
    const Nanos lateness = std::clamp<Nanos>(wakeup.timerLateness, 0, limits::nanos);
    return TimeRange{wakeup.time - lateness, wakeup.end};
}

namespace {

std::vector<const OptionSpec*> thresholdOptions(const Trace& trace)
{
    if (!isTimedKernelTrace(trace) || !hasInterrupts(trace))
        return {};
    return {&irqThresholdOption, &softirqThresholdOption, &wakeupThresholdOption};
}

std::vector<SlowItem> findSlowItems(const Query& query)
{
    if (!isTimedKernelTrace(query.trace))
        return {};

    const Records& records = kernelRecords(query.trace);
    std::vector<SlowItem> items;
    for (const Interrupt& interrupt : findSlowInterrupts(query)) {
        const ActivitySpan& span = interrupt.span;
        const Location location{span.range(), records.activities[span.activity].row};
        items.push_back({location, records.cpus.at(span.cpu).interruptRow});
    }

    const auto threshold = query.options.duration(wakeupThresholdOption);
    if (!threshold)
        return items;
    for (const Wakeup& wakeup : records.wakeupsIn(query.range)) {
        const auto delay = sufferedDelay(wakeup);
        if (delay && delay->length() > *threshold)
            items.push_back({{*delay, records.threads[wakeup.thread].row}});
    }
    return items;
}

} // namespace

extern const HighlightRule kernelLatencyRule{thresholdOptions, findSlowItems};

} // namespace tickscope
