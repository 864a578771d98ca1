#include "analysis/kernel/common.h"
#include "analysis/scheduling/runqueues.h"
#include "table/findings.h"

#include <fmt/format.h>

#include <algorithm>

namespace tickscope {

using namespace kernel;

namespace {

/// The load balancer looks once a tick, so a few ticks of imbalance are none.
constexpr Nanos leastTime = 20'000'000;
constexpr double leastShare = 0.1;

/// The longest stretch in which the CPU was idle and some other had a backlog.
TimeRange longestStretch(const RunQueues& queues, const Cpu& cpu, TimeRange range)
{
    TimeRange longest;
    forEachIdleStretch(cpu, range, [&](TimeRange idle) {
        if (idle.length() <= longest.length())
            return;
        for (const Span& backlog : queues.backlog.touching(idle)) {
            if (idle.overlap(backlog.range()) > longest.length())
                longest = {std::max(idle.begin, backlog.start), std::min(idle.end, backlog.end)};
        }
    });
    return longest;
}

Finding findingOf(const RunQueues& queues, const Cpu& cpu, Nanos time, const Query& query)
{
    const TimeRange longest = longestStretch(queues, cpu, query.range);
    const auto backlogThen = [&](const auto& entry) { return entry.second.backlog.timeIn(longest); };
    const CpuId crowded = std::ranges::max_element(queues.byCpu, {}, backlogThen)->first;

    const double share = double(time) / double(query.range.length());
    const std::string subject = fmt::format("cpu{}", cpu.id);
    return {.severity = share,
            .subject = subject,
            .text = fmt::format("{} was idle for {} ({:.0f} % of the time) while {}s waited for other CPUs; at most "
                                "for {} on end, while they waited for cpu{}.",
                                subject, formatDuration(time), 100 * share, profileOf(query.trace).thread(),
                                formatDuration(longest.length()), crowded),
            .location = Location{longest, kernelRecords(query.trace).cpus.at(crowded).row},
            .duration = time,
            .isIncident = false};
}

/// The most idle stands for all CPUs, as the same threads are waiting in the eyes of each.
std::vector<Finding> findImbalance(const Query& query)
{
    const auto queues = findRunQueues(query.trace, query.progress);
    const Nanos limit = std::max(leastTime, Nanos(leastShare * double(query.range.length())));
    if (queues->backlog.timeIn(query.range) < limit)
        return {};

    std::vector<std::pair<Nanos, const Cpu*>> idlers;
    for (const auto& [id, cpu] : kernelRecords(query.trace).cpus) {
        query.progress.throwIfCancelled();
        if (const Nanos time = idleWhileQueued(*queues, cpu, query.range); time >= limit)
            idlers.emplace_back(time, &cpu);
    }
    if (!idlers.empty() && !query.options.flag(allFindingsOption))
        idlers = {*std::ranges::max_element(idlers, {}, [](const auto& idler) { return idler.first; })};

    std::vector<Finding> findings;
    for (const auto& [time, cpu] : idlers)
        findings.push_back(findingOf(*queues, *cpu, time, query));
    return findings;
}

bool canLook(const Trace& trace)
{
    return isTimedKernelTrace(trace) && hasSwitches(trace) && hasRunQueues(trace)
        && kernelRecords(trace).cpus.size() > 1;
}

} // namespace

extern const FindingRule imbalanceRule{.kind = "imbalance",
                                       .title = "Imbalance",
                                       .sought = "idle CPUs beside queues",
                                       .canLook = canLook,
                                       .find = findImbalance};

} // namespace tickscope
