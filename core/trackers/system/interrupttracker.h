#pragma once

#include "trackers/system/recordsbuilder.h"

#include <map>
#include <optional>
#include <vector>

namespace tickscope::kernel {

constexpr ProblemKind unmatchedIrqEntry{"unmatched-irq-entry"};

/// Pairs the entries and exits of interrupts, and works out their own time.
/// Whether an entry counts is known only at its exit, so a CPU's entries are held until its stack is empty.
class InterruptTracker {
public:
    explicit InterruptTracker(RecordsBuilder& builder)
        : m_builder(builder)
    {
    }

    void enter(const Event& event, const IrqEdge& edge);
    /// Returns the interrupt that it ends, or none.
    ActivityId exit(const Event& event, const IrqEdge& edge);
    /// For a system whose exits do not say which interrupt they end.
    void exitInnermost(const Event& event);

    /// Whatever is open is unmatched, but for a softirq, which PREEMPT_RT lets go on when its thread next runs here.
    void switchTask(const Event& event, const Switch& change)
    {
        const CpuState& state = m_cpus[event.context.cpu];
        if (!state.open.empty() || !state.paused.empty()) [[unlikely]]
            pauseAndResume(event, change);
    }
    /// At a gap and the trace's end: whatever is open or paused is unmatched.
    void flush(CpuId cpu);
    /// Adds the softirqs that were preempted to the CPUs' tracks. Returns whether there were any.
    bool addPreempted();
    /// The innermost open interrupt, or none.
    ActivityId innermost(CpuId cpu);

    /// How many interrupts are open.
    std::size_t depth(CpuId cpu) { return m_cpus[cpu].open.size(); }

    /// One must be open.
    bool isInnermostNumbered(CpuId cpu) { return m_cpus[cpu].open.back().source != IrqSource::Unnumbered; }

private:
    struct Entry {
        Nanos start;
        /// Unset until it is matched.
        std::optional<Nanos> end;
        ActivityId activity;
        std::uint32_t line;
        /// Whether it is a piece of a Preemptible, which is settled apart.
        bool isPiece = false;
        /// Whether it was open at a gap or at the trace's end, which explains why it has no exit.
        bool isCutOff = false;
    };

    /// A softirq that has been open at a switch. Nothing of it counts until its exit comes.
    struct Preemptible {
        std::uint32_t number;
        ActivityId activity;
        std::uint32_t line;
        std::vector<TimeRange> pieces;
    };
    struct Open {
        IrqSource source;
        std::uint32_t number;
        /// Its index in CpuState::held.
        std::size_t entry;
    };
    struct LaneKey {
        ActivityId activity;
        CpuId cpu;
        std::ptrdiff_t level;

        auto operator<=>(const LaneKey&) const = default;
    };

    struct RecentLane {
        ActivityId activity = none;
        Activity::Lane* lane = nullptr;
    };
    struct CpuState {
        /// The stack of open interrupts, the outermost first.
        std::vector<Open> open;
        /// Every entry since the stack was last empty, in order of time.
        std::vector<Entry> held;
        std::array<RecentLane, 16> recentLanes;
        /// The preempted softirqs, each under the pid of the thread that was switched out within it.
        std::map<EventPid, Preemptible> paused;
        /// The preempted softirq that is running again.
        std::optional<Preemptible> resumed;
        /// The pieces of the preempted softirqs whose exits have come.
        std::vector<ActivitySpan> pieces;
    };

    /// Where on the stack the interrupt of that source and number is; unset if it is not open.
    static std::optional<std::size_t> depthOf(const CpuState& state, const IrqEdge& edge);
    void pauseAndResume(const Event& event, const Switch& change);
    std::optional<Preemptible> pause(CpuId cpu, Nanos time);
    void open(CpuId cpu, IrqSource source, std::uint32_t number, const Entry& entry);
    void settleResumed(CpuId cpu, const Entry& lastPiece);
    void leaveUnmatched(CpuId cpu, ActivityId activity, Nanos start, std::uint32_t line);
    void leaveUnmatched(CpuId cpu, const Preemptible& softirq);
    void noteMissingExit(CpuId cpu, const Entry& entry);
    void addPieces(CpuId cpu);
    /// Leaves only `depth` interrupts open, and commits the held entries if that is none.
    void unwind(CpuId cpu, std::size_t depth);
    void commit(CpuId cpu);
    Activity::Lane& innermostLane(CpuId cpu);
    Activity::Lane& laneOf(const LaneKey& key);

    RecordsBuilder& m_builder;
    StateTable<CpuState> m_cpus;
    std::map<LaneKey, Activity::Lane*> m_lanes;
    /// The spans around the one that commit() has reached. It is a member so that its memory is reused.
    std::vector<ActivitySpan> m_nest;
};

} // namespace tickscope::kernel
