#pragma once

#include "kernel/directory.h"

namespace tickscope::kernel {

/// Nests markers and function_graph records into each thread's calls.
class Calls {
public:
    explicit Calls(Directory& directory)
        : m_directory(directory)
    {
    }

    void add(const Event& event, const MarkerCall& marker);
    void add(const Event& event, const GraphCall& call);
    /// Where a gap begins: the calls open on the CPU may have ended within it.
    void stopCpu(CpuId cpu, Nanos time);
    void finish();

private:
    /// An open call, or a closed one that may yet turn out to be the child of a call whose entry was lost.
    struct GraphFrame {
        std::int32_t depth;
        std::uint32_t call;
        bool isOpen;
    };
    struct Stack {
        CallTrack* track = nullptr;
        std::vector<GraphFrame> frames;
        /// Of the call that was closed last.
        Nanos lastEnd = 0;
        CpuId cpu = 0;
    };

    Stack& stackOf(const Context& context, CallTrack* CallTracks::*kind);
    std::uint32_t unwind(Stack& stack, std::int32_t depth, const Event& event);
    void leave(Stack& stack, const Event& event, const GraphCall& call);
    void abandon(CallTrack& track, Nanos time, std::uint32_t line);

    Directory& m_directory;
    /// Two for each ThreadId, or for an idle task each -1 - CPU.
    std::unordered_map<std::int64_t, Stack> m_stacks;
    /// The stacks last used on each CPU since its last gap.
    StateTable<std::vector<Stack*>> m_usedOn;
};

} // namespace tickscope::kernel
