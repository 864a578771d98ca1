#pragma once

#include "trackers/slices/slicetracker.h"
#include "trackers/system/recordsbuilder.h"

#include <array>
#include <optional>

namespace tickscope::kernel {

/// Nests markers and function_graph records into each thread's calls.
class CallTracker {
public:
    explicit CallTracker(RecordsBuilder& builder)
        : m_builder(builder)
    {
    }

    void add(const Event& event, const MarkerCall& marker);
    void add(const Event& event, const GraphCall& call);
    void add(const Event& event, const FunctionEdge& edge);
    /// A thread has calls open on whichever CPU it is, also while it logs none.
    void switchTask(const Event& event, const Switch& change)
    {
        if (!m_stacks.empty())
            followSwitch(event, change);
    }
    /// At the end of a gap: the calls that were open on the CPU may have ended within it.
    void addGap(CpuId cpu, TimeRange gap);
    void finish();

private:
    /// Where calls come from. A thread has a stack for each source.
    enum Source : std::uint8_t { Functions, Markers, SourceCount };

    /// An open call, or a closed one that may yet turn out to be the child of a call whose entry was lost.
    struct GraphFrame {
        std::int32_t depth;
        std::uint32_t call;
        bool isOpen;
    };
    struct Stack {
        SliceTracker calls;
        /// Only for function_graph, which says at which depth each call is.
        std::vector<GraphFrame> frames;
        /// The end of the call that was closed last.
        Nanos lastEnd = 0;
        /// Where and when its thread was last seen; unset after a gap there.
        std::optional<CpuId> cpu;
        Nanos lastSeen = 0;
        /// When its thread was on a CPU that lost events, though it had left by the time that became known.
        Column<Span> doubtful;
    };

    struct CpuState {
        /// The stacks that have been here since the last gap, each with the time at which it was next seen elsewhere.
        std::unordered_map<Stack*, Nanos> visitors;
        std::optional<TimeRange> lastGap;
    };

    Stack& stackOf(const Event& event, Source source);
    void followSwitch(const Event& event, const Switch& change);
    void see(Stack& stack, const Event& event);
    void abandonAll(Stack& stack, Nanos time);
    std::uint32_t unwind(Stack& stack, std::int32_t depth, const Event& event);
    void enter(Stack& stack, const Event& event, const GraphCall& call);
    void leave(Stack& stack, const Event& event, const GraphCall& call);
    static void endInnermost(Stack& stack, Nanos time, std::optional<Nanos> duration);
    void abandon(Stack& stack, Nanos time, std::uint32_t line);
    void distrustDoubtful();
    void noteStillOpen();

    RecordsBuilder& m_builder;
    /// The key is SourceCount * owner + source, where the owner is a ThreadId, or -1 - CPU for a CPU's idle task.
    std::unordered_map<std::int64_t, Stack> m_stacks;
    /// Points to each thread's stacks, where it has any, so that a switch need not search for them.
    StateTable<std::array<Stack*, SourceCount>> m_stacksOfThread;
    StateTable<CpuState> m_cpus;
};

} // namespace tickscope::kernel
