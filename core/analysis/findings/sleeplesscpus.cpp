#include "analysis/kernel/common.h"
#include "base/text.h"
#include "table/findings.h"

#include <fmt/format.h>

#include <algorithm>

namespace tickscope {

using namespace kernel;

namespace {

Nanos timeInStatesFrom(const CpuPower& power, std::int32_t shallowest, TimeRange range)
{
    Nanos time = 0;
    for (auto state = power.states.lower_bound(shallowest); state != power.states.end(); ++state)
        time += state->second.timeIn(range);
    return time;
}

/// Says how the CPU failed to sleep in the range. Empty if it slept, or if the trace does not say.
std::string describeWakefulness(const Cpu& cpu, TimeRange range, bool hasDeepStates)
{
    const auto percentOfRange = [&](Nanos time) { return 100 * double(time) / double(range.length()); };
    const Nanos idleTime = timeInStatesFrom(cpu.power, 0, range);
    const double idle = percentOfRange(idleTime);
    const double deep = percentOfRange(timeInStatesFrom(cpu.power, 1, range));
    const double active = percentOfRange(timeInStatesFrom(cpu.power, activeState, range) - idleTime);
    const double busy = std::max(active, percentOfRange(cpu.runs.timeIn(range)));
    const std::string length = formatDuration(range.length());

    constexpr double alwaysBusy = 99;
    constexpr double mostlyIdle = 50;
    constexpr double hardlyEver = 5;
    if (busy >= alwaysBusy)
        return fmt::format("was busy for {:.1f} % of {}, and so had no chance to sleep", busy, length);
    if (hasDeepStates && idle >= mostlyIdle && deep < hardlyEver)
        return fmt::format("was idle for {:.0f} % of {}, but in a C-state deeper than 0 for only {:.1f} %", idle,
                           length, deep);
    return {};
}

/// The busiest stands for all CPUs, as they mostly stay awake for one reason.
std::vector<Finding> findSleeplessCpus(const Query& query)
{
    const auto& cpus = kernelRecords(query.trace).cpus;
    const bool hasDeepStates = std::ranges::any_of(
        cpus, [](const auto& cpu) { return cpu.second.power.states.upper_bound(0) != cpu.second.power.states.end(); });

    std::vector<Finding> findings;
    for (const auto& [id, cpu] : cpus) {
        const std::string how = describeWakefulness(cpu, query.range, hasDeepStates);
        if (how.empty())
            continue;

        const std::string subject = fmt::format("cpu{}", id);
        findings.push_back({.severity = double(cpu.runs.timeIn(query.range)) / double(query.range.length()),
                            .subject = subject,
                            .text = fmt::format("{} {}.", subject, how),
                            .location = Location{query.range, cpu.row},
                            .isIncident = false});
    }

    if (findings.size() < 2 || query.options.flag(allFindingsOption))
        return findings;

    // The count goes before the sentence's full stop.
    Finding busiest = *std::ranges::max_element(findings, {}, &Finding::severity);
    const std::string count = fmt::format("; {} CPUs stay awake", countOf(std::ssize(findings), std::ssize(cpus)));
    busiest.text.insert(busiest.text.size() - 1, count);
    return {busiest};
}

} // namespace

extern const FindingRule neverSleepsRule{
    .kind = "never-sleeps",
    .title = "Never sleeps",
    .sought = "sleepless CPUs",
    .canLook =
        [](const Trace& trace) { return isTimedKernelTrace(trace) && (hasIdleEvents(trace) || hasSwitches(trace)); },
    .find = findSleeplessCpus,
    // In a shorter range, any burst of work keeps a CPU awake.
    .shortestRange = nanosPerSecond};

} // namespace tickscope
