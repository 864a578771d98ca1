#include "trackers/slices/slicetracker.h"

#include "base/errors.h"
#include "base/limits.h"

#include <fmt/format.h>

#include <algorithm>

namespace tickscope {

namespace {

/// Real stacks are shallower, and to search them is much faster than to count every name.
constexpr std::size_t searchedDepth = 64;

} // namespace

bool SliceTracker::isOpen(NameId name) const
{
    for (std::size_t level = std::min(depth(), searchedDepth); level-- > 0;) {
        if (at(level).name == name)
            return true;
    }
    const auto count = m_deepCounts.find(name);
    return count != m_deepCounts.end() && count->second > 0;
}

SliceTracker::Entry& SliceTracker::addEntry(Nanos start, NameId name)
{
    const std::size_t level = depth();
    if (level >= limits::callDepth)
        throw FileError(fmt::format("calls nest deeper than the limit of {}", limits::callDepth));

    Entry& entry = m_open.emplace_back();
    entry.call.start = start;
    entry.call.name = name;
    entry.call.number = m_track->add(start, name, level);
    entry.isCounted = level >= searchedDepth;
    if (entry.isCounted)
        ++m_deepCounts[name];
    return entry;
}

void SliceTracker::end(Nanos time, const std::optional<std::int64_t>& duration)
{
    m_track->complete(innermost().number, time, duration);
    remove(depth() - 1);
}

void SliceTracker::endAt(std::size_t depth, Nanos time)
{
    m_track->complete(at(depth).number, time);
    remove(depth);
}

OpenCall SliceTracker::cutOffAt(std::size_t depth, Nanos time)
{
    const OpenCall call = at(depth);
    m_track->cutOff(call.number, time);
    remove(depth);
    return call;
}

void SliceTracker::remove(std::size_t depth)
{
    const Entry& entry = m_open[depth];
    if (entry.isCounted)
        --m_deepCounts[entry.call.name];
    m_open.erase(m_open.begin() + std::ptrdiff_t(depth));
}

void endFunction(TraceBuilder& trace, SliceTracker& calls, NameId name, Nanos time)
{
    const bool hasBegun = name == emptyName ? calls.hasOpenCalls() : calls.isOpen(name);
    if (!hasBegun) {
        noteUnmatchedExit(trace, time, 0);
        return;
    }
    if (name != emptyName)
        calls.cutOffWithin(name, time, [&](const OpenCall& call) { noteLostExit(trace, call, 0); });
    calls.end(time);
}

void noteUnmatchedExit(TraceBuilder& trace, Nanos time, std::uint64_t line)
{
    trace.problems().note(problem::unmatchedExit, line, "a call ends that never began", time);
}

void noteMissingExit(TraceBuilder& trace, const OpenCall& call, std::uint64_t line)
{
    const std::string message = fmt::format("{} has no exit, and is in no statistic", trace.names()[call.name]);
    trace.problems().note(problem::incompleteCall, line, message, call.start);
}

void noteLostExit(TraceBuilder& trace, const OpenCall& call, std::uint64_t line)
{
    noteMissingExit(trace, call, line);
    trace.problems().addLoss(Loss::ofExit(problem::incompleteCall, call.start, line, Loss::Of::Calls));
}

} // namespace tickscope
