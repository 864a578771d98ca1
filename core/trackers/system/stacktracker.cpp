#include "trackers/system/stacktracker.h"

#include "base/text.h"

#include <algorithm>

namespace tickscope::kernel {

namespace {

/// The innermost function that is not the tracer's, the scheduler's or a completion's own. Empty if there is none, or
/// if a frame with no name could be it.
NameId blockingFunction(std::span<const Frame> frames, const NameTable& names)
{
    const auto found = std::ranges::find_if(frames, [&](const Frame& frame) {
        const std::string_view name = names[frame.function];
        return !contains(name, "trace") && !contains(name, "sched") && !contains(name, "wait_for_com");
    });
    return found == frames.end() ? emptyName : found->function;
}

bool ranBetween(const Thread& thread, Nanos from, Nanos until)
{
    const std::size_t next = thread.switchIns.seekPast(from);
    return next < thread.switchIns.size() && thread.switchIns[next] < until;
}

} // namespace

void StackTracker::followUnflagged(const Event& event, const IrqEdge& irq)
{
    // No CPU nests this deep: such a stack means that exits were not recorded.
    constexpr std::size_t deepest = 16;
    CpuState& cpu = m_cpus[event.context.cpu];
    std::vector<Interruption>& open = cpu.interruptions;

    // After an interrupt that has only just ended, the event beneath it is still the one that was interrupted.
    const Candidate* beneath = &cpu.lastByLevel[std::size_t(Level::Task)];
    Candidate beneathEnded;
    if (!open.empty() && open.back().exit) {
        if (open.back().exit == beneath->place) {
            beneathEnded = open.back().interrupted;
            beneath = &beneathEnded;
        }
        open.pop_back();
    }

    if (open.size() == deepest)
        open.clear();
    if (irq.edge == Edge::Begin) {
        // Filling it in where it stays is much faster than to copy what has just been written in parts.
        Interruption& interruption = open.emplace_back();
        interruption.interrupted = *beneath;
        interruption.entry = event.place;
    } else if (!open.empty()) {
        open.back().exit = event.place;
    }
}

StackTracker::Candidate& StackTracker::ownerOf(CpuState& cpu, Level level, const StackTrace& stack)
{
    Candidate& last = cpu.lastByLevel[std::size_t(level)];
    if (cpu.interruptions.empty())
        return last;
    Interruption& interruption = cpu.interruptions.back();
    if (last.place == interruption.entry)
        interruption.entryHasStack = true;

    // An exit gets a stack only where its entry did, and only one. Any other is of the event that was interrupted.
    const bool hasOne = stack.isOfUser ? last.hasUserStack : last.hasKernelStack;
    const bool isBeneath = last.place == interruption.exit && (hasOne || !interruption.entryHasStack);
    return isBeneath ? interruption.interrupted : last;
}

void StackTracker::add(const Event& event, const StackTrace& stack)
{
    Candidate& owner = ownerOf(m_cpus[event.context.cpu], event.context.level, stack);
    bool& hasOne = stack.isOfUser ? owner.hasUserStack : owner.hasKernelStack;
    if (owner.pid != event.context.pid || hasOne)
        return;
    hasOne = true;
    m_owned.append({owner.place, event.place});
}

void StackTracker::addSample(const Event& event)
{
    const Context& context = event.context;
    const EventPid pid = context.pid == runningTask ? unknownTaskOn(context.cpu) : context.pid;
    m_samples.append({event.time, event.place, m_builder.threadOf(pid), event.type, context.cpu});
}

void StackTracker::add(const Event& event, const BlockedReason& reason)
{
    if (const ThreadId thread = m_builder.threadOf(reason.pid); thread != none)
        m_reasons.append({event.time, thread, reason.function, reason.pid == event.context.pid});
}

void StackTracker::noteBlock(const Event& event, const Switch& change)
{
    if (const ThreadId thread = m_builder.threadOf(change.prevPid); thread != none)
        m_blocks.append({event.time, event.place, thread, event.type, event.context.cpu});
}

void StackTracker::finish()
{
    attachStackTraces();
    addSampleTracks();

    // A stack is the better witness, so it has the last word.
    nameBlocksByReasons();
    nameBlocksByStacks();
}

void StackTracker::attachStackTraces()
{
    StackTable& stacks = m_builder.trace().stacks();
    stacks.settle();
    std::vector<std::pair<Place, StackId>> found;
    for (const Owned& owned : m_owned)
        found.emplace_back(owned.event, stacks.of(owned.stackTrace));
    for (const auto& [event, stack] : found)
        stacks.attach(event, stack);
    stacks.settle();
}

void StackTracker::addSampleTracks()
{
    TraceBuilder& trace = m_builder.trace();
    for (const Sighting& sample : m_samples) {
        Track<StackSample>& track =
            sample.thread == none ? m_builder.cpu(sample.cpu).idleSamples : m_builder.thread(sample.thread).samples;
        trace.addIfMissing(track).append({{sample.time, sample.time}, sample.type, trace.stacks().of(sample.place)});
    }
}

void StackTracker::nameBlocksByReasons()
{
    // A thread that logs its own reason is switched out within that time.
    constexpr Nanos latestSwitch = 1'000'000;
    for (const Reason& reason : m_reasons) {
        Thread& thread = m_builder.thread(reason.thread);
        SpanCursor<Block> at = thread.blocked.seek(reason.time);
        const bool isOfNext = reason.comesBeforeBlock && !at.atEnd() && (*at).start - reason.time <= latestSwitch;
        if (!isOfNext) {
            at = thread.blocked.seek(reason.time + 1);
            if (at.atStart())
                continue;
            --at;
            if (ranBetween(thread, (*at).start, reason.time))
                continue;
        }
        Block block = *at;
        block.function = reason.function;
        thread.blocked.replace(at, block);
        m_builder.records().namesBlocks = true;
    }
}

void StackTracker::nameBlocksByStacks()
{
    TraceBuilder& trace = m_builder.trace();
    for (const Sighting& departure : m_blocks) {
        const StackId stack = trace.stacks().of(departure.place);
        if (stack == noStack)
            continue;
        Track<Block>& blocks = m_builder.thread(departure.thread).blocked;
        const SpanCursor<Block> at = blocks.seek(departure.time);
        if (at.atEnd() || (*at).start != departure.time)
            continue;

        Block block = *at;
        block.stack = stack;
        const NameId function = blockingFunction(trace.stacks().frames(stack), trace.names());
        if (function != emptyName)
            block.function = function;
        blocks.replace(at, block);
        m_builder.records().namesBlocks = true;
    }
}

} // namespace tickscope::kernel
