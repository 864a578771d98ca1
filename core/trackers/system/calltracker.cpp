#include "trackers/system/calltracker.h"

#include "base/limits.h"

#include <algorithm>
#include <cstdint>
#include <optional>

namespace tickscope::kernel {

CallTracker::Stack& CallTracker::stackOf(const Event& event, Source source)
{
    const Context& context = event.context;
    const ThreadId thread = m_builder.threadOf(context.pid);
    const std::int64_t owner = thread == none ? -1 - context.cpu : std::int64_t(thread);
    const std::int64_t key = SourceCount * owner + source;

    auto entry = m_stacks.find(key);
    if (entry == m_stacks.end()) {
        CallTrack& track = m_builder.trace().addCalls();
        entry = m_stacks.emplace(key, Stack{SliceTracker(track)}).first;

        CallTracks& tracks = thread == none ? m_builder.cpu(context.cpu).idleCalls : m_builder.thread(thread).calls;
        if (source == Markers)
            tracks.markers = &track;
        else
            tracks.functions = &track;
        if (thread != none)
            m_stacksOfThread[thread][source] = &entry->second;
    }

    see(entry->second, event);
    return entry->second;
}

void CallTracker::followSwitch(const Event& event, const Switch& change)
{
    for (const EventPid pid : {change.prevPid, change.nextPid}) {
        const ThreadId thread = m_builder.threadOf(pid);
        if (thread == none)
            continue;
        for (Stack* stack : m_stacksOfThread[thread]) {
            if (stack && stack->calls.hasOpenCalls())
                see(*stack, event);
        }
    }
}

/// The event shows the stack's thread on its CPU.
void CallTracker::see(Stack& stack, const Event& event)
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

void CallTracker::add(const Event& event, const MarkerCall& marker)
{
    SliceTracker& calls = stackOf(event, Markers).calls;
    if (const ThreadId thread = m_builder.threadOf(event.context.pid); thread != none && marker.process > 0)
        m_builder.thread(thread).markedProcess = marker.process;
    if (marker.edge == Edge::Begin)
        calls.begin({event.time, marker.name});
    else if (calls.hasOpenCalls())
        calls.end(event.time);
    else
        noteUnmatchedExit(m_builder.trace(), event.time, event.line);
}

void CallTracker::add(const Event& event, const GraphCall& call)
{
    Stack& stack = stackOf(event, Functions);
    if (call.step != GraphCall::Step::Exit)
        enter(stack, event, call);
    if (call.step != GraphCall::Step::Entry)
        leave(stack, event, call);
}

void CallTracker::add(const Event& event, const FunctionEdge& edge)
{
    SliceTracker& calls = stackOf(event, Functions).calls;
    if (edge.edge == Edge::Begin)
        calls.begin({event.time, edge.name});
    else
        endFunction(m_builder.trace(), calls, edge.name, event.time);
}

void CallTracker::enter(Stack& stack, const Event& event, const GraphCall& call)
{
    unwind(stack, call.depth, event);
    std::vector<GraphFrame>& frames = stack.frames;
    const bool followsSibling = !frames.empty() && frames.back().depth == call.depth;
    if (followsSibling && frames.back().isOpen) {
        abandon(stack, event.time, event.line);
        frames.back().isOpen = false;
    }

    // Closed siblings share the frame of the first.
    const bool followsTwoSiblings =
        followsSibling && frames.size() >= 2 && frames[frames.size() - 2].depth == call.depth;
    if (followsTwoSiblings)
        frames.pop_back();
    frames.push_back({call.depth, stack.calls.track().size(), true});
    stack.calls.begin({event.time, call.name});
}

/// Drops the frames deeper than `depth`, and returns the first call among them.
std::uint32_t CallTracker::unwind(Stack& stack, std::int32_t depth, const Event& event)
{
    std::uint32_t first = stack.calls.track().size();
    for (; !stack.frames.empty() && stack.frames.back().depth > depth; stack.frames.pop_back()) {
        if (stack.frames.back().isOpen)
            abandon(stack, event.time, event.line);
        first = stack.frames.back().call;
    }
    return first;
}

void CallTracker::leave(Stack& stack, const Event& event, const GraphCall& call)
{
    TraceBuilder& trace = m_builder.trace();
    SliceTracker& calls = stack.calls;
    std::vector<GraphFrame>& frames = stack.frames;
    std::uint32_t firstChild = unwind(stack, call.depth, event);

    // A printed duration is in nanoseconds whatever the clock, so on one that counts ticks only the stamps will do.
    const bool countsTicks = trace.draft().unit == TimeUnit::Ticks;
    std::optional<Nanos> duration;
    if (call.duration >= 0 && !countsTicks)
        duration = call.duration;
    if (countsTicks && call.step == GraphCall::Step::Leaf) {
        trace.problems().note(problem::incompleteCall, event.line,
                              "a call with one stamp has no length in ticks: give the clock's rate", event.time);
        calls.cutOff(event.time);
        frames.back().isOpen = false;
        return;
    }

    const bool isOpenAtDepth = !frames.empty() && frames.back().depth == call.depth && frames.back().isOpen;
    if (isOpenAtDepth && calls.hasOpenCalls()) {
        frames.back().isOpen = false;
        if (call.name == emptyName || call.name == calls.innermost().name) {
            endInnermost(stack, event.time, duration);
            return;
        }
        abandon(stack, event.time, event.line);
        firstChild = calls.track().size();
    }

    // The entry was lost, but an exit with a name and a duration says all that there is to the call.
    if (call.name != emptyName && duration) {
        const TimeRange range{std::max(event.time - *duration, -limits::nanos), event.time};
        calls.track().enclose(firstChild, range, call.name, calls.depth());
    } else {
        noteUnmatchedExit(trace, event.time, event.line);
    }
    frames.push_back({call.depth, firstChild, false});
}

void CallTracker::endInnermost(Stack& stack, Nanos time, std::optional<Nanos> duration)
{
    const OpenCall& call = stack.calls.innermost();
    Nanos end = duration ? std::min(saturatingSum(call.start, *duration), limits::nanos) : time;

    // With the option nosleep-time, a printed duration can end before the call's children do.
    const bool hasChildren = call.number + 1 < stack.calls.track().size();
    if (hasChildren)
        end = std::max(end, stack.lastEnd);
    stack.lastEnd = end;
    stack.calls.end(end, duration);
}

void CallTracker::abandon(Stack& stack, Nanos time, std::uint32_t line)
{
    if (stack.calls.hasOpenCalls())
        noteLostExit(m_builder.trace(), stack.calls.cutOff(time), line);
}

void CallTracker::abandonAll(Stack& stack, Nanos time)
{
    while (stack.calls.hasOpenCalls())
        abandon(stack, time, 0);
    stack.frames.clear();
}

void CallTracker::addGap(CpuId cpu, TimeRange gap)
{
    m_cpus[cpu].lastGap = gap;
    const auto visitors = std::exchange(m_cpus[cpu].visitors, {});
    for (const auto& [stack, leftAt] : visitors) {
        if (stack->cpu == cpu) {
            abandonAll(*stack, gap.begin);
            stack->cpu.reset();
        } else if (leftAt > gap.begin) {
            stack->doubtful.append({gap.begin, leftAt});
        }
    }
}

void CallTracker::finish()
{
    distrustDoubtful();
    noteStillOpen();
}

void CallTracker::distrustDoubtful()
{
    Problem doubted{problem::incompleteCall, 0, 0,
                    "a call's thread was on a CPU that lost events, so it is in no statistic"};
    for (auto& [owner, stack] : m_stacks) {
        if (!stack.doubtful.empty())
            doubted.count += stack.calls.track().distrust(unite(std::move(stack.doubtful)));
    }
    if (doubted.count > 0)
        m_builder.trace().problems().add(std::move(doubted));
}

void CallTracker::noteStillOpen()
{
    Problem open{problem::incompleteCall, 0, 0, "a call is still open at the trace's end, and is in no statistic"};
    for (const auto& [owner, stack] : m_stacks) {
        if (!stack.calls.hasOpenCalls())
            continue;
        open.count += stack.calls.depth();
        open.time = std::min(open.time.value_or(limits::nanos), stack.calls.innermost().start);
    }
    if (open.count > 0)
        m_builder.trace().problems().add(std::move(open));
}

} // namespace tickscope::kernel
