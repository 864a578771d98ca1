#include "analysis/kernel/common.h"
#include "analysis/kernel/thresholds.h"
#include "base/text.h"
#include "table/findings.h"

#include <fmt/format.h>

#include <optional>

namespace tickscope {

using namespace kernel;

namespace {

/// A softirq is meant for work that is too long for an irq, so without a threshold of its own it is allowed far more.
std::optional<Nanos> limitFor(const Activity& activity, const Query& query)
{
    constexpr Nanos softirqFactor = 10;
    if (const auto threshold = thresholdFor(activity, query))
        return threshold;

    const auto irqThreshold = query.options.duration(irqThresholdOption);
    if (activity.kind == Kind::Softirq && irqThreshold)
        return saturate(Wide(*irqThreshold) * softirqFactor);
    return std::nullopt;
}

std::optional<Finding> findSlowInterrupt(const Activity& activity, Nanos threshold, const Query& query)
{
    std::optional<Interrupt> worst;
    std::int64_t count = 0;
    std::int64_t slowCount = 0;
    activity.forEachInterrupt({query.trace.range.begin, query.range.end}, [&](const Interrupt& interrupt) {
        if (!reachesInto(interrupt.span.range(), query.range))
            return;
        ++count;
        if (interrupt.duration <= threshold)
            return;
        ++slowCount;
        if (!worst || interrupt.duration > worst->duration)
            worst = interrupt;
    });
    if (!worst)
        return std::nullopt;

    const std::string name(query.trace.names[activity.name]);
    const std::string where = kernelRecords(query.trace).namesCpus ? fmt::format(" on cpu{}", worst->span.cpu) : "";
    const std::string runs = count == 1 ? "its only run" : countOf(slowCount, count) + " runs";

    // Irqs can get through while a softirq runs, so it holds up less.
    return Finding{.urgency = activity.kind == Kind::Irq ? Urgency::Limit : Urgency::Outlier,
                   .severity = double(worst->duration),
                   .subject = name,
                   .text = fmt::format("{} ran for {}{}, and took over {} in {}.", excerpt(name),
                                       formatDuration(worst->duration), where,
                                       formatRoundDuration(threshold, query.trace.unit), runs),
                   .location = Location{worst->span.range(), activity.row},
                   .duration = worst->duration};
}

std::vector<Finding> findSlowInterruptsByName(const Query& query)
{
    std::vector<Finding> findings;
    for (const Activity& activity : kernelRecords(query.trace).activities) {
        query.progress.throwIfCancelled();
        const auto threshold = limitFor(activity, query);
        if (auto finding = threshold ? findSlowInterrupt(activity, *threshold, query) : std::nullopt)
            findings.push_back(std::move(*finding));
    }
    return findings;
}

} // namespace

extern const FindingRule slowIrqRule{
    .kind = "slow-irq",
    .title = "Slow interrupt",
    .sought = "slow interrupts",
    .canLook = [](const Trace& trace) { return isTimedKernelTrace(trace) && hasInterrupts(trace); },
    .find = findSlowInterruptsByName,
    .isExpected = isKernelTrace};

} // namespace tickscope
