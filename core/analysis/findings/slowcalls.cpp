#include "analysis/kernel/common.h"
#include "base/text.h"
#include "table/findings.h"
#include "table/statistics.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

namespace tickscope {

namespace {

/// Any short call loses that much now and then: to a cache miss or an interrupt, and under a kernel to a preemption.
Nanos leastExcessIn(const Trace& trace)
{
    return isKernelTrace(trace) && kernelRecords(trace).profile->hasTracepoints ? 1'000'000 : 20'000;
}

struct Function {
    std::vector<std::int64_t> durations;

    /// The longest of its calls that reach into the range.
    std::optional<Call> longest;
    RowId row = 0;
};

struct Outlier {
    Call call;
    RowId row = 0;
    Nanos duration = 0;
    Nanos median = 0;
    std::size_t calls = 0;

    Nanos excess() const { return duration - median; }
    bool holds(const Outlier& other) const
    {
        return row == other.row && call.depth < other.call.depth && call.start <= other.call.start
            && other.call.end <= call.end;
    }
};

/// What is usual is taken from the whole trace, so that a selection of one slow call still shows it as slow.
std::unordered_map<NameId, Function> collectFunctions(const Query& query)
{
    std::unordered_map<NameId, Function> functions;
    for (RowId row = 0; row < query.trace.rows.size(); ++row) {
        const CallTrack* calls = query.trace.rows[row].calls;
        for (std::uint32_t number = 0; calls && number < calls->size(); ++number) {
            query.progress.throwIfCancelled();
            const Call call = calls->call(number);
            if (!call.complete)
                continue;

            Function& function = functions[call.name];
            function.durations.push_back(call.duration);
            const bool isLonger = !function.longest || call.duration > function.longest->duration;
            if (isLonger && reachesInto({call.start, call.end}, query.range)) {
                function.longest = call;
                function.row = row;
            }
        }
    }
    return functions;
}

/// The greatest excess comes first.
std::vector<Outlier> findOutliers(const Query& query)
{
    const Trace& trace = query.trace;
    std::vector<Outlier> outliers;
    for (auto& [name, function] : collectFunctions(query)) {
        const auto norm = normOf(function.durations);
        if (!norm || !function.longest || function.longest->duration < norm->outlierFrom)
            continue;

        const Outlier outlier{*function.longest, function.row, trace.callNanos(function.longest->duration),
                              trace.callNanos(norm->median), function.durations.size()};
        if (outlier.excess() >= leastExcessIn(trace))
            outliers.push_back(outlier);
    }

    std::ranges::sort(outliers, {}, [](const Outlier& outlier) {
        return std::tuple(-outlier.excess(), outlier.row, outlier.call.start, std::uint32_t(outlier.call.depth));
    });
    return outliers;
}

/// The innermost outlier that accounts for at least half of that one's excess. Null if there is none.
const Outlier* findCause(const Outlier& outer, std::span<const Outlier> outliers)
{
    const Outlier* cause = nullptr;
    for (const Outlier& inner : outliers) {
        const bool isLarge = inner.excess() >= outer.excess() / 2;
        if (isLarge && outer.holds(inner) && (!cause || cause->holds(inner)))
            cause = &inner;
    }
    return cause;
}

Finding findingOf(const Outlier& outlier, const Outlier* cause, const Trace& trace)
{
    const auto timeText = [&](Nanos time) { return formatDuration(time, trace.unit); };
    const std::string name(trace.names[outlier.call.name]);
    std::string text =
        fmt::format("{} took {}, against a median of {} over its {} calls", excerpt(name), timeText(outlier.duration),
                    timeText(outlier.median), groupDigits(std::int64_t(outlier.calls)));
    if (cause)
        text +=
            fmt::format("; {} of that was in {}", timeText(cause->duration), excerpt(trace.names[cause->call.name]));

    const Call& call = outlier.call;
    return {.urgency = Urgency::Outlier,
            .severity = double(outlier.excess()),
            .subject = name,
            .text = text + '.',
            .location = Location{{call.start, call.end}, outlier.row, std::uint32_t(call.depth)},
            .duration = outlier.duration};
}

/// A slow call makes all its callers slow, so the outliers of one stack have one finding between them.
std::vector<Finding> findSlowCalls(const Query& query)
{
    // Each is held against all the others, and only the first few are ever listed.
    constexpr std::size_t mostCompared = 2000;
    const std::vector<Outlier> outliers = findOutliers(query);
    const auto compared = std::span(outliers).first(std::min(outliers.size(), mostCompared));

    const bool listsAll = query.options.flag(allFindingsOption);
    std::vector<Outlier> chosen;
    std::vector<Finding> findings;
    for (const Outlier& outlier : outliers) {
        const bool isCompared = chosen.size() < mostCompared;
        const auto sharesStack = [&](const Outlier& other) { return other.holds(outlier) || outlier.holds(other); };
        if (!listsAll && std::ranges::any_of(chosen, sharesStack))
            continue;
        if (isCompared)
            chosen.push_back(outlier);
        findings.push_back(findingOf(outlier, isCompared ? findCause(outlier, compared) : nullptr, query.trace));
    }
    return findings;
}

bool hasTimedCalls(const Trace& trace)
{
    const auto hasCalls = [](const Row& row) { return row.calls != nullptr; };
    return trace.callTicksPerSecond && std::ranges::any_of(trace.rows, hasCalls);
}

} // namespace

extern const FindingRule slowCallRule{.kind = "slow-call",
                                      .title = "Slow call",
                                      .sought = "slow calls",
                                      .canLook = hasTimedCalls,
                                      .find = findSlowCalls,
                                      .isExpected = [](const Trace& trace) { return !trace.callTicksPerSecond; }};

} // namespace tickscope
