#pragma once

#include "formats/ownlog/entries.h"
#include "trackers/system/kernelbuilder.h"

#include <unordered_map>
#include <unordered_set>

namespace tickscope::ownlog {

/// Hands a log's switches and interrupts to the trackers that follow any system's CPUs and threads.
class Schedule {
public:
    /// `entries` say which tasks there are.
    Schedule(TraceBuilder& trace, const Column<Entry>& entries);

    /// Each takes the entries in order, with their time in nanoseconds.
    void switchTask(const Entry& entry, Nanos time);
    void addIrqEdge(const Entry& entry, Nanos time, kernel::Edge edge);
    /// Forgets who was on each CPU.
    void addBreak();

    /// The task that the switches have put on the CPU. Empty before the first.
    NameId taskOn(std::uint16_t cpu) { return m_cpus[cpu].task; }
    bool isInInterrupt(std::uint16_t cpu) { return !m_cpus[cpu].openIrqs.empty(); }
    bool isIdle(NameId task) const;

    /// Puts a task's calls beneath its own row. False for idle, which has none.
    bool addCalls(NameId task, const CallTrack& calls);
    /// Finishes the trace's tracks, and adds the rows of the CPUs, the tasks and the interrupts.
    void finish();

private:
    struct CpuState {
        NameId task = emptyName;
        std::vector<NameId> openIrqs;
        /// The index of a switch that was logged within the interrupts that are open.
        std::optional<std::size_t> pendingSwitch;
        bool followsBreak = false;
    };

    void add(const Entry& entry, Nanos time, const kernel::Payload& payload);
    kernel::EventPid pidOf(NameId task);

    TraceBuilder& m_trace;
    kernel::KernelBuilder m_kernel;
    std::vector<kernel::Event> m_events;
    kernel::StateTable<CpuState> m_cpus;
    /// A task that is a number has that as its pid, and any other the next that is free.
    std::unordered_map<NameId, kernel::EventPid> m_pids;
    std::unordered_set<kernel::EventPid> m_takenPids;
    kernel::EventPid m_lastGivenPid = 0;
    /// Whether the column `task` ever has that name.
    std::vector<bool> m_isTask;
};

} // namespace tickscope::ownlog
