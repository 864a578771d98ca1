#include "analysis/explain/threadsections.h"

#include "analysis/explain/sections.h"
#include "analysis/kernel/common.h"
#include "analysis/spans/syscallnames.h"
#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace tickscope {

using namespace kernel;

namespace {

using Part = Explanation::Part;

/// A trace with both kinds of event has each call twice, so the first that is found stands for it.
std::optional<OperationSpan> findSyscallAround(const Trace& trace, const Thread& thread, TimeRange range)
{
    if (!thread.syscallRow)
        return std::nullopt;

    for (const Layer& layer : trace.rows[*thread.syscallRow].layers) {
        const auto span = layer.track->at(range.middle());
        if (span && span->start <= range.begin && range.end <= span->end)
            return OperationSpan::from(*span);
    }
    return std::nullopt;
}

/// A part leads to the longest of the stretches that it sums up.
void addStretch(Part& part, Nanos time, const Location& location)
{
    part.time += time;
    if (!part.location || location.range.length() > part.location->range.length())
        part.location = location;
}

template <typename Key>
std::vector<Part> longestFirst(std::map<Key, Part> byKey)
{
    std::vector<Part> parts;
    for (auto& [key, part] : byKey)
        parts.push_back(std::move(part));
    std::ranges::stable_sort(parts, std::greater(), &Part::time);
    return parts;
}

/// The thread's blocked time in the range, by the name that `nameOf(block)` gives. Empty if that is always emptyName.
template <typename NameOf>
std::map<NameId, Part> blockedTimeBy(const Query& query, const Thread& thread, TimeRange range, NameOf nameOf)
{
    std::map<NameId, Part> byName;
    for (const Block& block : thread.blocked.touching(range)) {
        query.progress.throwIfCancelled();
        if (const Nanos time = range.overlap(block.range()); time > 0)
            addStretch(byName[nameOf(block)], time, {block.range(), thread.row});
    }
    if (byName.size() == 1 && byName.contains(emptyName))
        return {};

    for (auto& [name, part] : byName) {
        part.colourName = query.trace.names[name];
        if (name == emptyName)
            part.style = SpanStyle::Unknown;
    }
    return byName;
}

/// Calls `visit(piece, kilohertz)` for each piece of the range that has one frequency, which is 0 if unknown.
template <typename Visitor>
void forEachFrequency(const Cpu& cpu, TimeRange range, Visitor visit)
{
    const CounterTrack* frequency = cpu.power.frequency;
    if (!frequency) {
        if (range.length() > 0)
            visit(range, 0);
        return;
    }

    std::size_t next = 0;
    for (Nanos from = range.begin; from < range.end;) {
        next = frequency->seek(from + 1, next);
        const Nanos until = next < frequency->size() ? std::min(range.end, frequency->point(next).time) : range.end;
        const bool isKnown = next > 0 && frequency->point(next - 1).hasValue();
        visit(TimeRange{from, until}, isKnown ? frequency->point(next - 1).value : 0);
        from = until;
    }
}

} // namespace

std::string syscallAround(const Query& query, const Thread& thread, TimeRange range)
{
    const auto call = findSyscallAround(query.trace, thread, range);
    return call ? SyscallNames(query).titleOf(query.trace.names[call->name]) : "";
}

std::optional<Explanation::Section> blockedSection(const Query& query, const Thread& thread, TimeRange range)
{
    if (!thread.syscallRow)
        return std::nullopt;

    std::map<NameId, Part> byCall = blockedTimeBy(query, thread, range, [&](const Block& block) {
        const auto call = findSyscallAround(query.trace, thread, block.range());
        return call ? call->name : emptyName;
    });
    if (byCall.empty())
        return std::nullopt;

    const SyscallNames names(query);
    for (auto& [name, part] : byCall)
        part.label = name == emptyName ? "in no call that the trace has whole" : "in " + names.titleOf(part.colourName);
    return Explanation::Section{.title = "Blocked in system calls",
                                .sentence = formatDuration(thread.blocked.timeIn(range), query.trace.unit),
                                .parts = longestFirst(std::move(byCall)),
                                .isWhole = true};
}

std::optional<Explanation::Section> blockedOnSection(const Query& query, const Thread& thread, TimeRange range)
{
    if (!isOfRtos(query.trace))
        return std::nullopt;

    std::map<NameId, Part> byCause =
        blockedTimeBy(query, thread, range, [](const Block& block) { return block.function; });
    if (byCause.empty())
        return std::nullopt;

    for (auto& [cause, part] : byCause)
        part.label = cause == emptyName ? "something that the recording does not name" : part.colourName;
    return Explanation::Section{.title = "Blocked on",
                                .sentence = formatDuration(thread.blocked.timeIn(range), query.trace.unit),
                                .parts = longestFirst(std::move(byCause)),
                                .isWhole = true};
}

std::string priorityOfRuns(const Thread& thread, TimeRange range)
{
    std::optional<Priorities> all;
    for (const Run& run : thread.runs.touching(range)) {
        const auto own = Priorities::only(run.priority);
        if (all && own)
            all->widenTo(*own);
        else if (own)
            all = own;
    }
    return priorityText(all);
}

std::optional<Explanation::Section> placementSection(const Query& query, const Thread& thread, TimeRange range)
{
    const Records& records = kernelRecords(query.trace);
    std::map<std::pair<CpuId, double>, Part> byPlace;
    for (const Run& run : thread.runs.touching(range)) {
        query.progress.throwIfCancelled();
        const TimeRange within{std::max(run.start, range.begin), std::min(run.end, range.end)};
        forEachFrequency(records.cpus.at(run.cpu), within, [&](TimeRange piece, double kilohertz) {
            addStretch(byPlace[{run.cpu, kilohertz}], piece.length() - thread.interrupted.timeIn(piece),
                       {run.range(), thread.row});
        });
    }

    Nanos total = 0;
    Number cycles = 0;
    bool knowsEveryFrequency = true;
    for (auto& [place, part] : byPlace) {
        const auto [cpu, kilohertz] = place;
        part.label = fmt::format("on cpu{}", cpu);
        if (kilohertz > 0)
            part.label += " at " + formatValue(kilohertz, ValueUnit::Kilohertz);
        part.colourName = part.label;
        total += part.time;
        cycles += Number(kilohertz) * Number(part.time);
        knowsEveryFrequency = knowsEveryFrequency && kilohertz > 0;
    }
    // With one CPU and no frequency, there is only one place to run.
    const bool hasOnePlace = records.cpus.size() == 1 && !records.profile->hasTracepoints;
    if (total == 0 || hasOnePlace)
        return std::nullopt;

    Explanation::Section section{.title = "Where it ran",
                                 .sentence = formatDuration(total, query.trace.unit),
                                 .parts = longestFirst(std::move(byPlace)),
                                 .isWhole = true};
    if (knowsEveryFrequency)
        section.sentence += ", at a mean of " + formatValue(double(cycles / Number(total)), ValueUnit::Kilohertz);
    else if (cycles == 0 && records.profile->hasTracepoints)
        section.hint = "The frequency is unknown: power:cpu_frequency gives it, from a CPU's first change on.";
    return section;
}

std::string describeBlock(const Query& query, const Thread& thread, TimeRange block)
{
    const Trace& trace = query.trace;
    const Records& records = kernelRecords(trace);
    std::string text = fmt::format("{} was blocked for {}", excerpt(thread.title(trace.names)),
                                   formatDuration(block.length(), trace.unit));
    const std::string call = syscallAround(query, thread, block);
    if (!call.empty())
        text += " in " + call;
    if (const auto own = thread.blocked.withRange(block); own && own->function != emptyName) {
        const std::string cause = excerpt(trace.names[own->function]);
        if (records.profile->blocksToSleep)
            text += fmt::format(" ({})", cause);
        else
            text += (call.empty() ? " in " : ", at ") + cause;
    }

    const auto waits = thread.waits.beginningIn({block.end, block.end});
    if (const auto wakeup = waits.empty() ? std::nullopt : records.wakeupOf(waits.front()))
        text += ", until woken by " + records.wakerTitle(*wakeup, trace.names);
    return text + '.';
}

} // namespace tickscope
