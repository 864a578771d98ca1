#pragma once

#include "trackers/system/recordsbuilder.h"

#include <array>

namespace tickscope::kernel {

/// Gives each stack trace to its event, each sample to its thread, and each block its stack and its function.
/// A stack's frames can come in a later piece of the file than its event, so until finish() it goes by places.
class StackTracker {
public:
    explicit StackTracker(RecordsBuilder& builder)
        : m_builder(builder)
    {
    }

    /// Takes any event but a stack trace, after the other calls for it.
    void follow(const Event& event)
    {
        m_cpus[event.context.cpu].lastByLevel[std::size_t(event.context.level)] = {event.place, event.context.pid};
    }
    /// For an interrupt whose events have no flags to tell them from those of the thread beneath.
    void followUnflagged(const Event& event, const IrqEdge& irq);
    /// Forgets the CPU's events, as the next stack may be of one that was lost.
    void addGap(CpuId cpu) { m_cpus[cpu] = {}; }

    void add(const Event& event, const StackTrace& stack);
    void addSample(const Event& event);
    void add(const Event& event, const BlockedReason& reason);
    void noteBlock(const Event& event, const Switch& change);

    /// Needs the threads' blocks, and the stacks that the format has attached.
    void finish();

private:
    /// An event that a stack trace may follow.
    struct Candidate {
        Place place = 0;
        /// Unset where there is no such event.
        std::optional<EventPid> pid;
        bool hasKernelStack = false;
        bool hasUserStack = false;
    };

    struct Interruption {
        Candidate interrupted;
        Place entry = 0;
        bool entryHasStack = false;
        std::optional<Place> exit;
    };

    struct CpuState {
        std::array<Candidate, 3> lastByLevel;
        /// Only the last may have ended.
        std::vector<Interruption> interruptions;
    };

    struct Owned {
        Place event;
        Place stackTrace;
    };

    /// A sample, or a switch out in state D.
    struct Sighting {
        Nanos time;
        Place place;
        ThreadId thread;
        NameId type;
        CpuId cpu;
    };

    struct Reason {
        Nanos time;
        ThreadId thread;
        NameId function;
        /// Newer kernels log it as the thread goes to sleep, and older ones as it is woken.
        bool comesBeforeBlock;
    };

    static Candidate& ownerOf(CpuState& cpu, Level level, const StackTrace& stack);
    void attachStackTraces();
    void addSampleTracks();
    void nameBlocksByReasons();
    void nameBlocksByStacks();

    RecordsBuilder& m_builder;
    StateTable<CpuState> m_cpus;
    Column<Owned> m_owned;
    Column<Sighting> m_samples;
    Column<Sighting> m_blocks;
    Column<Reason> m_reasons;
};

} // namespace tickscope::kernel
