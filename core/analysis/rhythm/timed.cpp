#include "analysis/rhythm/timed.h"

#include "analysis/calls/functionstatistics.h"
#include "analysis/calls/scenarioset.h"
#include "analysis/kernel/common.h"
#include "analysis/spans/latency.h"

#include <map>
#include <set>
#include <utility>

namespace tickscope {

namespace {

using Visitor = std::function<void(const TimedRun&)>;

enum class Calls : std::uint8_t { Complete, Incomplete };

/// Returns the names of the calls that were chosen.
std::set<std::string_view> visitCalls(const Query& query, Calls wanted, const TimedChooser& choose,
                                      const Visitor& visit)
{
    struct Choice {
        bool isMade = false;
        std::optional<std::uint32_t> subject;
    };

    const Trace& trace = query.trace;
    std::set<std::string_view> chosen;
    std::vector<Choice> choices(trace.callTicksPerSecond ? trace.names.size() : 0);
    for (RowId row = 0; row < trace.rows.size() && !choices.empty(); ++row) {
        const CallTrack* calls = trace.rows[row].calls;
        for (std::uint32_t number = 0; calls && number < calls->size(); ++number) {
            query.progress.throwIfCancelled();
            const Call call = calls->call(number);

            if (call.complete != (wanted == Calls::Complete))
                continue;
            // A call whose entry was lost can begin before the trace does.
            if (!query.range.contains(std::max(call.start, trace.range.begin)))
                continue;
            Choice& choice = choices[call.name];
            if (!std::exchange(choice.isMade, true)) {
                choice.subject = choose(TimedKind::Call, trace.names[call.name]);
                if (choice.subject)
                    chosen.insert(trace.names[call.name]);
            }
            if (!choice.subject)
                continue;
            const Nanos duration = call.complete ? trace.callNanos(call.duration) : call.end - call.start;
            visit({*choice.subject, duration, placeOf(call, row)});
        }
    }
    return chosen;
}

void visitInterrupts(const Query& query, const TimedChooser& choose, const Visitor& visit)
{
    const kernel::Records& records = kernelRecords(query.trace);
    for (const kernel::Activity& activity : records.activities) {
        const auto subject =
            isInterrupt(activity) ? choose(TimedKind::Interrupt, query.trace.names[activity.name]) : std::nullopt;
        if (!subject)
            continue;
        query.progress.throwIfCancelled();
        activity.forEachInterrupt(query.range, [&](const kernel::Interrupt& run) {
            visit(
                {*subject, run.duration, {run.span.range(), activity.row}, records.cpus.at(run.span.cpu).interruptRow});
        });
    }
}

void visitResponses(const Query& query, Calls wanted, const TimedChooser& choose, const Visitor& visit)
{
    if (!isOfRtos(query.trace))
        return;
    for (const kernel::Thread& task : kernelRecords(query.trace).threads) {
        const auto subject = choose(TimedKind::Response, query.trace.names[task.name]);
        if (!subject)
            continue;
        query.progress.throwIfCancelled();
        const auto take = [&](TimeRange response) { visit({*subject, response.length(), {response, task.row}}); };
        if (wanted == Calls::Complete) {
            for (const Span& response : task.responses.beginningIn(query.range))
                take(response.range());
        } else if (task.stillRespondingSince && query.range.contains(*task.stillRespondingSince)) {
            take({*task.stillRespondingSince, query.trace.range.end});
        }
    }
}

/// The subject of each group, if it is chosen.
using GroupSubjects = std::vector<std::optional<std::uint32_t>>;

GroupSubjects chooseGroups(const SpanGroups& groups, const TimedChooser& choose)
{
    GroupSubjects subjects;
    for (std::size_t group = 0; group < groups.count(); ++group)
        subjects.push_back(choose(TimedKind::Span, groups.title(group)));
    return subjects;
}

/// With the events of both raw_syscalls and syscalls, a trace has each call twice: by its number, and by its name.
/// Either kind may have been filtered, so of two groups with one subject this keeps the one that has more.
GroupSubjects withoutRepeats(const SpanGroups& groups, GroupSubjects subjects)
{
    std::vector<std::size_t> sizes(groups.count());
    groups.forEach([&](const SpanGroups::Member& member) { sizes[member.group] += member.isMatched ? 1 : 0; });

    std::map<std::uint32_t, std::size_t> largestBySubject;
    for (std::size_t group = 0; group < subjects.size(); ++group) {
        if (!subjects[group])
            continue;
        std::size_t& largest = largestBySubject.try_emplace(*subjects[group], group).first->second;
        if (sizes[group] > sizes[largest])
            subjects[std::exchange(largest, group)].reset();
        else if (group != largest)
            subjects[group].reset();
    }
    return subjects;
}

void visitSpans(const SpanGroups& groups, const GroupSubjects& subjects, const Visitor& visit)
{
    groups.forEach([&](const SpanGroups::Member& member) {
        if (const auto& subject = subjects[member.group]; subject && member.isMatched)
            visit({*subject, member.location.range.length(), member.location});
    });
}

} // namespace

std::string_view kindName(TimedKind kind)
{
    constexpr std::array<std::string_view, 4> names{"call", "interrupt", "span", "response"};
    return names[std::size_t(kind)];
}

std::string timedNameAt(const Trace& trace, const Location& item, const Options& options, const Progress& progress)
{
    std::vector<std::string> names;
    const auto choose = [&](TimedKind, std::string_view name) {
        names.emplace_back(name);
        return std::uint32_t(names.size() - 1);
    };

    // What is drawn can begin a little after the run does: a piece of an interrupt, or a call with a coarse stamp.
    constexpr Nanos earliestStart = 10'000'000;
    std::optional<TimedRun> best;
    const auto keepIfTightest = [&](const TimedRun& run) {
        const bool isOnRow = run.location.row == item.row || (run.alsoOn && run.alsoOn == item.row);
        const bool isAtDepth = !item.depth || run.location.depth == item.depth;
        if (!isOnRow || !isAtDepth || run.location.range.end < item.range.end)
            return;
        if (!best || run.location.range.length() < best->location.range.length())
            best = run;
    };
    const TimeRange starts{item.range.begin - earliestStart, item.range.begin};
    forEachTimedRun({trace, starts, options, progress}, choose, keepIfTightest);
    return best ? names[best->subject] : "";
}

void forEachUnfinishedRun(const Query& query, const TimedChooser& choose, const Visitor& visit)
{
    visitCalls(query, Calls::Incomplete, choose, visit);
    visitResponses(query, Calls::Incomplete, choose, visit);
}

void forEachTimedRun(const Query& query, const TimedChooser& choose, const Visitor& visit)
{
    const std::set<std::string_view> called = visitCalls(query, Calls::Complete, choose, visit);
    forEachDump(query, [&](std::string_view function, std::int64_t ticks, const Location& location) {
        if (const auto subject = called.contains(function) ? std::nullopt : choose(TimedKind::Call, function))
            visit({*subject, query.trace.callNanos(ticks), location});
    });

    if (isKernelTrace(query.trace))
        visitInterrupts(query, choose, visit);
    visitResponses(query, Calls::Complete, choose, visit);

    const auto others = otherSpanGroups(query);
    visitSpans(*others, chooseGroups(*others, choose), visit);
    for (const auto& operations : operationGroups(query))
        visitSpans(*operations, withoutRepeats(*operations, chooseGroups(*operations, choose)), visit);
}

} // namespace tickscope
