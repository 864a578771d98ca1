#pragma once

#include "trackers/system/recordsbuilder.h"

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

namespace tickscope::kernel {

/// Works out who was on each CPU. The switches say so, and every other event is a witness for or against them.
/// A CPU's interrupts must have been flushed before a call that ends its run.
class RunTracker {
public:
    explicit RunTracker(RecordsBuilder& builder)
        : m_builder(builder)
        , m_records(builder.records())
    {
    }

    /// Who the last switch put on the CPU; unset before the first.
    std::optional<EventPid> pidOn(CpuId cpu) { return m_cpus[cpu].pid; }
    ThreadId threadOn(CpuId cpu) { return m_cpus[cpu].thread; }

    /// Takes an event as proof that the pid was on its CPU. Returns whether that is news.
    bool witness(const Event& event, EventPid pid)
    {
        CpuState& state = m_cpus[event.context.cpu];
        if (state.pid == pid) [[likely]] {
            state.justLeft.reset();
            return false;
        }
        return witnessOther(state, event, pid);
    }
    /// Where no event is a witness, the prev of a CPU's first switch has run since the CPU's first event.
    void noteAnonymous(const Event& event);

    /// Returns whether the run that ends is proved.
    bool switchTask(const Event& event, const Switch& change);
    /// Returns whether the old pid was running, so that the new one goes on with its run.
    bool handOver(const Event& event, const Exec& exec);
    /// Leaves a suspend, which has just ended, out of the CPU's run.
    void leaveOut(CpuId cpu, TimeRange suspended) { m_cpus[cpu].suspends.push_back(suspended); }
    /// Ends the CPU's run where a gap begins, or at its last event before it goes offline. It then starts afresh.
    void stopCpu(CpuId cpu, Nanos time);
    void prefetch(ThreadId thread) { __builtin_prefetch(&m_lastRuns[thread]); }
    /// Ends the last runs.
    void finish(TimeRange range);
    /// Works out anew which parts of the threads' runs interrupts took.
    void recountInterruptions();

private:
    /// An event by another than the running thread.
    struct Intrusion {
        EventPid pid = 0;
        Nanos time = 0;
        std::uint32_t line = 0;
        /// Whether all intrusions into this run have been by that one pid.
        bool isOnlyPid = true;
    };

    struct CpuState {
        /// Unset until the first switch.
        std::optional<EventPid> pid;
        ThreadId thread = none;
        std::int16_t priority = 0;
        /// When the current run began. Before the first switch, when `lastWitness` began its series of events.
        Nanos since = 0;
        /// How many spans the CPU's track of interrupts had then.
        std::size_t interruptsBefore = 0;
        /// The last pid that logged here without being the running one.
        std::optional<EventPid> lastWitness;
        /// The last switch's prev, which may log until its successor does.
        std::optional<EventPid> justLeft;
        std::optional<Intrusion> intrusion;
        /// Whether `since` is the time of an event that did not say who logged it.
        bool beganAnonymously = false;
        std::vector<TimeRange> suspends;
        /// The end of the last run, idle included, that the trace proves.
        std::optional<Nanos> knownUntil;
    };

    struct LastRun {
        Nanos end = std::numeric_limits<Nanos>::min();
    };

    bool witnessOther(CpuState& state, const Event& event, EventPid pid);
    void beginRun(CpuId cpu, EventPid pid, std::int16_t priority, Nanos time);

    /// Takes the run with its end, and fills in its start. Returns whether it is proved.
    bool endRun(Run run);
    void addPiece(const Run& run);
    void addInterruptions(Thread& thread, const SpanRange<ActivitySpan>& interrupts, TimeRange run);
    void loseRun(CpuId cpu, Nanos end);
    void keepEntryPriority(const CpuState& state);
    void cutDoubleRuns(Thread& thread);
    void recountInterruptions(Thread& thread);
    void noteManyMissingSwitches();

    RecordsBuilder& m_builder;
    Records& m_records;
    StateTable<CpuState> m_cpus;
    StateTable<LastRun> m_lastRuns;
    /// The threads of which two runs overlap.
    std::set<ThreadId> m_doubleRunners;
    std::uint64_t m_switches = 0;
};

} // namespace tickscope::kernel
