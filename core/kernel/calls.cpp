#include "kernel/calls.h"

#include "model/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>

namespace tickscope::kernel {

Calls::Stack& Calls::stackOf(const Context& context, CallTrack* CallTracks::*kind)
{
    const ThreadId thread = m_directory.threadOf(context.pid);
    const std::int64_t owner = thread == none ? -1 - context.cpu : std::int64_t(thread);
    Stack& stack = m_stacks[2 * owner + (kind == &CallTracks::markers ? 1 : 0)];
    if (!stack.track) {
        stack.track = &m_directory.trace().addCalls();
        CallTracks& tracks = thread == none ? m_directory.cpu(context.cpu).idleCalls : m_directory.thread(thread).calls;
        tracks.*kind = stack.track;
        stack.cpu = loggingCpu;
    }
    if (stack.cpu != context.cpu)
        m_usedOn[context.cpu].push_back(&stack);
    stack.cpu = context.cpu;
    return stack;
}

void Calls::add(const Event& event, const MarkerCall& marker)
{
    CallTrack& track = *stackOf(event.context, &CallTracks::markers).track;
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
    Stack& stack = stackOf(event.context, &CallTracks::functions);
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
    const bool hasDuration = call.duration >= 0;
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
    track.abandon(time);
}

void Calls::stopCpu(CpuId cpu, Nanos time)
{
    for (Stack* stack : std::exchange(m_usedOn[cpu], {})) {
        if (stack->cpu != cpu)
            continue;
        while (stack->track->openCount() > 0)
            abandon(*stack->track, time, 0);
        stack->frames.clear();
        stack->cpu = loggingCpu;
    }
}

void Calls::finish()
{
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
