#include "analysis/kernel/common.h"
#include "analysis/kernel/thresholds.h"
#include "analysis/scheduling/invertedwaits.h"
#include "analysis/scheduling/priorities.h"
#include "analysis/scheduling/waits.h"
#include "base/text.h"
#include "table/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace tickscope {

using namespace kernel;

namespace {

constexpr Nanos microsecond = 1000;
constexpr Nanos millisecond = 1000 * microsecond;

/// The limits that hold while the user has set no wakeup threshold.
constexpr Nanos realTimeLimit = millisecond;
constexpr Nanos ordinaryLimit = 20 * millisecond;

/// Any preemption takes some microseconds, in which a less urgent thread still has the CPU.
constexpr Nanos inversionLimit = 200 * microsecond;

std::string limitText(Nanos limit)
{
    return formatRoundDuration(limit, TimeUnit::Nanoseconds);
}

bool isTimedKernelTrace(const Trace& trace)
{
    return isKernelTrace(trace) && trace.unit == TimeUnit::Nanoseconds;
}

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
                                       formatDuration(worst->duration), where, limitText(threshold), runs),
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

/// The late wakeups of some threads that share a finding.
struct LateGroup {
    Wakeup worst;
    TimeRange delay;
    std::set<ThreadId> threads;

    void add(const Wakeup& wakeup, TimeRange itsDelay)
    {
        const bool isFirst = threads.empty();
        threads.insert(wakeup.thread);
        if (!isFirst && itsDelay.length() <= delay.length())
            return;
        worst = wakeup;
        delay = itsDelay;
    }
};

/// "was 7.6 ms late, 7.4 ms of it before its timer fired".
std::string describeDelay(const Trace& trace, const Thread& thread, const Wakeup& wakeup, TimeRange delay)
{
    const std::string length = formatDuration(delay.length());
    if (wakeup.outcome != Wakeup::Outcome::Ran)
        return fmt::format("was woken, and is not seen to run in the {} until the trace ends", length);

    const auto wait = thread.waits.withRange({wakeup.time, wakeup.end});
    return fmt::format("was {} late{}", length, wait ? ", " + describeMainCause(trace, thread, *wait) : "");
}

/// Calls `visit(wakeup, delay)` for each wakeup that ended in a run, and each that the trace's end leaves waiting.
template <typename Visitor>
void forEachDelay(const Trace& trace, Visitor visit)
{
    const Records& records = kernelRecords(trace);
    for (const Wakeup& wakeup : records.wakeups) {
        if (const auto delay = sufferedDelay(wakeup))
            visit(wakeup, *delay);
    }

    // Where events are missing, or a thread never runs on a traced CPU, its run may simply not be in the trace.
    for (const Thread& thread : records.threads) {
        if (thread.waits.empty() || thread.runs.empty() || !trace.problems.losses().empty())
            continue;
        const Wait last = thread.waits.all().back();
        if (last.wakeup && !last.cpu)
            visit(records.wakeups[*last.wakeup], last.range());
    }
}

/// In an RTOS, every task has a priority that the scheduler obeys, and the least urgent are meant to wait. So only a
/// delay that more urgent tasks do not account for is held to the limit of real time.
bool isJudgedAsRealTime(const Records& records, const Wakeup& wakeup)
{
    if (!records.profile->blocksToSleep)
        return records.profile->isRealTime(wakeup.priority);
    const Nanos wait = wakeup.end - wakeup.time;
    return wait > realTimeLimit && wait - timeBehindRightfulThreads(records, wakeup) > realTimeLimit;
}

std::string sentenceOf(const LateGroup& group, Nanos limit, const Trace& trace)
{
    const Records& records = kernelRecords(trace);
    const Thread& thread = records.threads[group.worst.thread];
    const bool isRealTime = isJudgedAsRealTime(records, group.worst);
    const bool isMarked = isRealTime && !records.profile->blocksToSleep;

    std::string text = fmt::format("{}{} {}", excerpt(thread.title(trace.names)), isMarked ? " (real-time)" : "",
                                   describeDelay(trace, thread, group.worst, group.delay));
    if (const std::size_t others = group.threads.size() - 1; others > 0) {
        text += fmt::format("; {} other {}{} {} over {} late", groupDigits(std::int64_t(others)),
                            records.profile->inOwnWords(others == 1 ? "thread" : "threads"),
                            isRealTime ? " of that name" : "", others == 1 ? "was" : "were", limitText(limit));
    }
    return text + '.';
}

Finding findingOf(const LateGroup& group, Nanos limit, const Trace& trace)
{
    const Records& records = kernelRecords(trace);
    const Thread& thread = records.threads[group.worst.thread];
    const bool isRealTime = isJudgedAsRealTime(records, group.worst);

    // In an RTOS, the worse of two delays is the one with more that the priorities do not explain.
    const bool isOfTask = isRealTime && records.profile->blocksToSleep;
    const Nanos explained = isOfTask ? timeBehindRightfulThreads(records, group.worst) : 0;
    return {.urgency = isRealTime ? Urgency::RealTime : Urgency::Hint,
            .severity = double(group.delay.length() - explained),
            .subject = thread.title(trace.names),
            .makeText = [group, limit, &trace] { return sentenceOf(group, limit, trace); },
            .location = Location{group.delay, thread.row}};
}

/// Real-time threads have a finding for each name. All the others share one, as a loaded machine delays hundreds.
std::vector<Finding> findLateWakeups(const Query& query)
{
    const Records& records = kernelRecords(query.trace);
    const auto threshold = query.options.duration(wakeupThresholdOption);
    const auto limitOf = [&](const Wakeup& wakeup) {
        return threshold.value_or(isJudgedAsRealTime(records, wakeup) ? realTimeLimit : ordinaryLimit);
    };

    // A group's key is whether it is real-time, and then the thread or the name that its wakeups have in common.
    using GroupKey = std::pair<bool, std::uint32_t>;
    const bool listsAll = query.options.flag(allFindingsOption);
    const auto keyOf = [&](const Wakeup& wakeup) -> GroupKey {
        const bool isRealTime = isJudgedAsRealTime(records, wakeup);
        if (listsAll)
            return {isRealTime, wakeup.thread};
        return {isRealTime, isRealTime ? records.threads[wakeup.thread].name : emptyName};
    };

    std::map<GroupKey, LateGroup> groups;
    forEachDelay(query.trace, [&](const Wakeup& wakeup, TimeRange delay) {
        if (delay.length() <= limitOf(wakeup) || !reachesInto(delay, query.range))
            return;

        query.progress.throwIfCancelled();
        groups[keyOf(wakeup)].add(wakeup, delay);
    });

    std::vector<Finding> findings;
    for (const auto& [key, group] : groups)
        findings.push_back(findingOf(group, limitOf(group.worst), query.trace));
    return findings;
}

Finding findingOf(const Thread& thread, const Wait& wait, const Inversion& inversion, const Trace& trace)
{
    const std::string subject = thread.title(trace.names);
    const std::string where = thread.queuesOf(wait).size() == 1 ? fmt::format(" on cpu{}", inversion.cpu) : "";
    const std::string text =
        fmt::format("{} (priority {}) waited {}{} behind less urgent {}s, above all {} (priority {}).",
                    excerpt(subject), inversion.waiterPriority, formatDuration(inversion.time), where,
                    profileOf(trace).thread(), excerpt(inversion.holder->title(trace.names)), inversion.holderPriority);
    return {.urgency = Urgency::RealTime,
            .severity = double(inversion.time),
            .subject = subject,
            .text = text,
            .location = Location{wait.range(), thread.row},
            .duration = inversion.time};
}

std::vector<Finding> findInversions(const Query& query)
{
    const auto isLongEnough = [&](const Wait& wait) {
        return wait.duration() > inversionLimit && reachesInto(wait.range(), query.range);
    };
    const bool listsAll = query.options.flag(allFindingsOption);
    std::map<std::pair<NameId, Pid>, Finding> worstByName;
    for (const auto& [thread, wait, inversion] : findInvertedWaits(query, isLongEnough)) {
        if (inversion.time <= inversionLimit)
            continue;
        Finding& worst = worstByName[{thread->name, listsAll ? thread->pid : 0}];
        if (inversion.time > worst.duration)
            worst = findingOf(*thread, wait, inversion, query.trace);
    }

    std::vector<Finding> findings;
    for (auto& [name, finding] : worstByName)
        findings.push_back(std::move(finding));
    return findings;
}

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

bool showsWakeups(const Trace& trace)
{
    return isTimedKernelTrace(trace) && hasSwitches(trace) && hasWakeups(trace);
}

bool showsInversions(const Trace& trace)
{
    return showsWakeups(trace) && knowsPriorities(kernelRecords(trace));
}

} // namespace

extern const FindingRule slowIrqRule{
    .kind = "slow-irq",
    .title = "Slow interrupt",
    .sought = "slow interrupts",
    .canLook = [](const Trace& trace) { return isTimedKernelTrace(trace) && hasInterrupts(trace); },
    .find = findSlowInterruptsByName,
    .isExpected = isKernelTrace};

extern const FindingRule lateWakeupRule{.kind = "late-wakeup",
                                        .title = "Late wakeup",
                                        .sought = "late wakeups",
                                        .canLook = showsWakeups,
                                        .find = findLateWakeups,
                                        .isExpected = isKernelTrace};

extern const FindingRule inversionRule{.kind = "inversion",
                                       .title = "Inversion",
                                       .sought = "priority inversions",
                                       .canLook = showsInversions,
                                       .find = findInversions,
                                       .isExpected = isKernelTrace};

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
