#pragma once

#include "kernel/directory.h"

namespace tickscope::kernel {

/// Pairs the entries and exits of interrupts, and works out their own time.
/// Whether an entry counts is known only at its exit, so a CPU's entries are held until its stack is empty.
class Interrupts {
public:
    explicit Interrupts(Directory& directory)
        : m_directory(directory)
    {
    }

    void enter(const Event& event, const IrqEdge& edge);
    void exit(const Event& event, const IrqEdge& edge);
    /// At a switch, a gap and the trace's end: whatever is open is unmatched.
    void flush(CpuId cpu)
    {
        if (!m_cpus[cpu].open.empty())
            unwind(cpu, 0);
    }
    /// The innermost open interrupt, or none.
    ActivityId innermost(CpuId cpu);

private:
    struct Entry {
        Nanos start;
        /// Unset until it is matched.
        std::optional<Nanos> end;
        ActivityId activity;
        std::uint32_t line;
    };
    struct Open {
        IrqSource source;
        std::uint32_t number;
        std::size_t entry;
    };
    struct RecentLane {
        ActivityId activity = none;
        Activity::Lane* lane = nullptr;
    };
    struct CpuState {
        std::vector<Open> open;
        std::vector<Entry> held;
        std::array<RecentLane, 16> recentLanes;
    };

    /// How many are open up to the one of that source and number; 0 if it is not open.
    static std::size_t findOpen(const CpuState& state, const IrqEdge& edge);
    void unwind(CpuId cpu, std::size_t depth);
    void commit(CpuId cpu);
    Activity::Lane& laneOf(CpuId cpu, ActivityId activity);

    Directory& m_directory;
    StateTable<CpuState> m_cpus;
    std::map<std::pair<ActivityId, CpuId>, Activity::Lane*> m_lanes;
    std::vector<Span> m_nest;
};

} // namespace tickscope::kernel
