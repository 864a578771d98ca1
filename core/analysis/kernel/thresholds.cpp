#include "analysis/kernel/thresholds.h"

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
                                        .recall = Recall::Applied};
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
        return std::tuple(interrupt.span.start, interrupt.span.detail, -interrupt.span.end);
    });
    return slow;
}

std::optional<TimeRange> sufferedDelay(const Wakeup& wakeup)
{
    if (wakeup.outcome != Wakeup::Outcome::Ran || wakeup.kind == WakeKind::WakeupNew)
        return std::nullopt;
    return TimeRange{wakeup.time - std::clamp<Nanos>(wakeup.timerLateness, 0, limits::nanos), wakeup.end};
}

} // namespace tickscope
