#include "analysis/kernel/common.h"
#include "analysis/scheduling/invertedwaits.h"
#include "analysis/scheduling/priorities.h"
#include "base/text.h"
#include "table/findings.h"

#include <fmt/format.h>

#include <map>

namespace tickscope {

using namespace kernel;

namespace {

/// Any preemption takes some microseconds, in which a less urgent thread still has the CPU.
constexpr Nanos inversionLimit = 200'000;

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

bool showsInversions(const Trace& trace)
{
    return hasTimedWakeups(trace) && knowsPriorities(kernelRecords(trace));
}

} // namespace

extern const FindingRule inversionRule{.kind = "inversion",
                                       .title = "Inversion",
                                       .sought = "priority inversions",
                                       .canLook = showsInversions,
                                       .find = findInversions,
                                       .isExpected = isKernelTrace};

} // namespace tickscope
