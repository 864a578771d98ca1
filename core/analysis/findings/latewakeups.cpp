#include "analysis/kernel/common.h"
#include "analysis/kernel/thresholds.h"
#include "analysis/scheduling/priorities.h"
#include "analysis/scheduling/waits.h"
#include "base/text.h"
#include "table/findings.h"

#include <fmt/format.h>

#include <map>
#include <set>

namespace tickscope {

using namespace kernel;

namespace {

/// The limits that hold while the user has set no wakeup threshold.
constexpr Nanos realTimeLimit = 1'000'000;
constexpr Nanos ordinaryLimit = 20'000'000;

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
                            isRealTime ? " of that name" : "", others == 1 ? "was" : "were",
                            formatRoundDuration(limit, trace.unit));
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

} // namespace

extern const FindingRule lateWakeupRule{.kind = "late-wakeup",
                                        .title = "Late wakeup",
                                        .sought = "late wakeups",
                                        .canLook = hasTimedWakeups,
                                        .find = findLateWakeups,
                                        .isExpected = isKernelTrace};

} // namespace tickscope
