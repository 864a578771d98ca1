#include "trackers/system/calltracker.h"

#include "base/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>

namespace tickscope::kernel {

Calls::Stack& Calls::stackOf(const Event& event, CallTrack* CallTracks::*kind)
{
    const Context& context = event.context;
    const bool isOfMarkers = kind == &CallTracks::markers;
    const ThreadId thread = m_directory.threadOf(context.pid);
    const std::int64_t owner = thread == none ? -1 - context.cpu : std::int64_t(thread);
    Stack& stack = m_stacks[2 * owner + (isOfMarkers ? 1 : 0)];
    if (!stack.track) {
        stack.track = &m_directory.trace().addCalls();
        CallTracks& tracks = thread == none ? m_directory.cpu(context.cpu).idleCalls : m_directory.thread(thread).calls;
        tracks.*kind = stack.track;
        if (thread != none)
            m_stacksOfThread[thread][isOfMarkers ? 1 : 0] = &stack;
    }

    see(stack, event);
    return stack;
}

void Calls::followSwitch(const Event& event, const Switch& change)
{
    for (const Pid pid : {change.prevPid, change.nextPid}) {
        const ThreadId thread = m_directory.threadOf(pid);
        if (thread == none)
            continue;
        for (Stack* stack : m_stacksOfThread[thread]) {
            if (stack && stack->track->openCount() > 0)
                see(*stack, event);
        }
    }
}

/// The event shows the stack's thread on its CPU.
void Calls::see(Stack& stack, const Event& event)
{
    const CpuId cpu = event.context.cpu;
    if (stack.cpu != cpu) {
        if (stack.cpu)
            m_cpus[*stack.cpu].visitors[&stack] = event.time;
        // It may have come here within the gap.
        if (const auto gap = m_cpus[cpu].lastGap; gap && gap->end > stack.lastSeen)
            abandonAll(stack, std::max(gap->begin, stack.lastSeen));
        m_cpus[cpu].visitors[&stack] = limits::nanos;
        stack.cpu = cpu;
    }
    stack.lastSeen = event.time;
}

void Calls::add(const Event& event, const MarkerCall& marker)
{
    CallTrack& track = *stackOf(event, &CallTracks::markers).track;
    if (marker.isBegin)
        track.open(event.time, marker.name);
    else if (track.openCount() > 0)
        track.close(event.time);
    else
        m_directory.trace().problems.note(problem::unmatchedExit, event.line, "a call ends that never began",
                                          event.time);
}

void Calls::add(const Event& event, const GraphCall& call)
{
    Stack& stack = stackOf(event, &CallTracks::functions);
    if (call.edge == GraphCall::Edge::Exit) {
        leave(stack, event, call);
        return;
    }
    unwind(stack, call.depth, event);
    std::vector<GraphFrame>& frames = stack.frames;
    if (!frames.empty() && frames.back().depth == call.depth && frames.back().isOpen) {
        abandon(*stack.track, event.time, event.line);
        frames.back().isOpen = false;
    }
    // Closed siblings share the frame of the first.
    if (frames.size() >= 2 && frames.back().depth == call.depth && frames[frames.size() - 2].depth == call.depth)
        frames.pop_back();
    frames.push_back({call.depth, std::uint32_t(stack.track->calls().size()), true});
    stack.track->open(event.time, call.name);
    if (call.edge == GraphCall::Edge::Leaf)
        leave(stack, event, call);
}

/// Drops the frames deeper than `depth`, and returns the first call among them.
std::uint32_t Calls::unwind(Stack& stack, std::int32_t depth, const Event& event)
{
    auto first = std::uint32_t(stack.track->calls().size());
    for (; !stack.frames.empty() && stack.frames.back().depth > depth; stack.frames.pop_back()) {
        if (stack.frames.back().isOpen)
            abandon(*stack.track, event.time, event.line);
        first = stack.frames.back().call;
    }
    return first;
}

void Calls::leave(Stack& stack, const Event& event, const GraphCall& call)
{
    CallTrack& track = *stack.track;
    std::uint32_t firstChild = unwind(stack, call.depth, event);
    // A printed duration is in nanoseconds whatever the clock, so on one that counts ticks only the stamps will do.
    const bool countsTicks = m_directory.trace().unit == TimeUnit::Ticks;
    const bool hasDuration = call.duration >= 0 && !countsTicks;
    if (countsTicks && call.edge == GraphCall::Edge::Leaf) {
        m_directory.trace().problems.note(problem::incompleteCall, event.line,
                                          "a call with one stamp has no length in ticks: give the clock's rate",
                                          event.time);
        track.abandon(event.time);
        stack.frames.back().isOpen = false;
        return;
    }
    if (!stack.frames.empty() && stack.frames.back().depth == call.depth && stack.frames.back().isOpen
        && track.openCount() > 0) {
        stack.frames.back().isOpen = false;
        if (call.name == emptyName || call.name == track.innermost().name) {
            const Nanos end = hasDuration
                                ? std::min(saturatingSum(track.innermost().start, call.duration), limits::nanos)
                                : event.time;
            // With the option nosleep-time, a printed duration can end before the call's children do.
            const bool hasChildren = &track.innermost() != &track.calls().back();
            stack.lastEnd = hasChildren ? std::max(end, stack.lastEnd) : end;
            track.close(stack.lastEnd, hasDuration ? std::optional(call.duration) : std::nullopt);
            return;
        }
        abandon(track, event.time, event.line);
        firstChild = std::uint32_t(track.calls().size());
    }
    if (call.name == emptyName || !hasDuration) {
        m_directory.trace().problems.note(problem::unmatchedExit, event.line, "a call ends that never began",
                                          event.time);
        stack.frames.push_back({call.depth, firstChild, false});
        return;
    }
    track.enclose(firstChild, {std::max(event.time - call.duration, -limits::nanos), event.time}, call.name);
    stack.frames.push_back({call.depth, firstChild, false});
}

void Calls::abandon(CallTrack& track, Nanos time, std::uint32_t line)
{
    if (track.openCount() == 0)
        return;
    Trace& trace = m_directory.trace();
    trace.problems.note(problem::incompleteCall, line,
                        fmt::format("{} has no exit, and is in no statistic", trace.names[track.innermost().name]),
                        track.innermost().start);
    trace.problems.addLoss(Loss::ofExit(problem::incompleteCall, track.innermost().start, line, Loss::Of::Calls));
    track.abandon(time);
}

void Calls::abandonAll(Stack& stack, Nanos time)
{
    while (stack.track->openCount() > 0)
        abandon(*stack.track, time, 0);
    stack.frames.clear();
}

void Calls::addGap(CpuId cpu, TimeRange gap)
{
    m_cpus[cpu].lastGap = gap;
    for (const auto& [stack, leftAt] : std::exchange(m_cpus[cpu].visitors, {})) {
        if (stack->cpu == cpu) {
            abandonAll(*stack, gap.begin);
            stack->cpu.reset();
        } else if (leftAt > gap.begin) {
            stack->doubtful.append({gap.begin, leftAt});
        }
    }
}

void Calls::finish()
{
    Problem doubted{std::string(problem::incompleteCall), 0, 0,
                    "a call's thread was on a CPU that lost events, so it is in no statistic"};
    for (auto& [owner, stack] : m_stacks) {
        if (!stack.doubtful.empty())
            doubted.count += stack.track->distrust(unite(std::move(stack.doubtful)));
    }
    if (doubted.count > 0)
        m_directory.trace().problems.add(std::move(doubted));
    Problem open{std::string(problem::incompleteCall), 0, 0,
                 "a call is still open at the trace's end, and is in no statistic"};
    for (const auto& [owner, stack] : m_stacks) {
        if (stack.track->openCount() == 0)
            continue;
        open.count += stack.track->openCount();
        open.time = std::min(open.time.value_or(limits::nanos), stack.track->innermost().start);
    }
    if (open.count > 0)
        m_directory.trace().problems.add(std::move(open));
}

} // namespace tickscope::kernel
