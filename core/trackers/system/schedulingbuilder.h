#pragma once

#include "base/limits.h"
#include "trackers/system/calltracker.h"
#include "trackers/system/countertracker.h"
#include "trackers/system/downtimetracker.h"
#include "trackers/system/interrupttracker.h"
#include "trackers/system/operationtracker.h"
#include "trackers/system/prefetcher.h"
#include "trackers/system/stacktracker.h"
#include "trackers/system/timertracker.h"
#include "trackers/system/waittracker.h"

#include <optional>
#include <span>

namespace tickscope::kernel {

/// Folds events, in time order, into everything but the CPUs' power: runs, waits, interrupts, calls and the rest.
/// It only hands each payload to the trackers that need it.
class SchedulingBuilder {
public:
    explicit SchedulingBuilder(RecordsBuilder& builder)
        : m_trace(builder.trace())
        , m_builder(builder)
    {
    }

    void add(std::span<const Event> events);

    /// Adds the gap of a CPU whose last notice of lost events has no event after it.
    void addFinalGap(CpuId cpu) { addGap(cpu, std::nullopt); }

    /// Leaves the open interrupts unmatched, and sets Records::gaps. It comes before any builder's finish().
    void endEvents();

    /// Needs the CPUs' power to be finished.
    void finish(TimeRange range);

    std::vector<NamedCounter> takeCounters() { return m_counters.takeCounters(); }

private:
    struct CpuState {
        std::optional<Nanos> lastEvent;

        /// The irq whose exit was the last event, not counting its stack trace.
        ActivityId exitedIrq = none;
        Nanos exitedAt = 0;
        Nanos lastOfApplication = -limits::nanos;
    };

    void add(const Event& event);
    void addOfApplication(const Event& event);
    void takeAsWitness(const Event& event);

    /// `nextEvent` is unset if the CPU logs nothing more.
    void addGap(CpuId cpu, std::optional<Nanos> nextEvent);

    /// Ends what was going on at the CPU's last event.
    void stopCpu(CpuId cpu);
    Waker wakerOf(const Event& event);
    void addTick(const Event& event, Kind kind, NameId row);

    void addTickOfType(const Event& event);

    template <typename Step>
    void addOperation(const Event& event, const Step& step)
    {
        addTickOfType(event);
        m_operations.add(event, step);
    }

    void dispatch(const Event& event);
    void handle(const Event& event, const Tick& tick);
    void handle(const Event& event, const Malformed& malformed);
    void handle(const Event& event, const Switch& change);
    void handle(const Event& event, const Wake& wake);
    void handle(const Event& event, const NewTask& task);
    void handle(const Event& event, const Rename& rename);
    void handle(const Event& event, const Exec& exec);
    void handle(const Event& event, const Migration& migration);
    void handle(const Event& event, const PriorityChange& change);
    void handle(const Event& event, const IrqEdge& irq);
    void handle(const Event& event, const IpiSend& ipi);
    void handle(const Event& event, const SuspendStep& step);
    void handle(const Event& event, const SleepTimer& timer);
    void handle(const Event& event, const RunnableCount& count);
    void handle(const Event& event, const CutMark& mark);
    void handle(const Event& event, const OverLimit& over);
    void handle(const Event& event, const ProfileSample& sample);
    void handle(const Event& event, const BlockedReason& reason);
    void handle(const Event& event, const StackTrace& stack) { m_stacks.add(event, stack); }
    void handle(const Event& event, const OperationEdge& edge) { addOperation(event, edge); }
    void handle(const Event& event, const BinderStep& step) { addOperation(event, step); }
    void handle(const Event& event, const Noise& noise) { addOperation(event, noise); }
    void handle(const Event& event, const HotplugStep& step) { addTick(event, Kind::Event, step.row); }
    void handle(const Event& event, const SpanEdge& edge) { m_activities.add(event, edge); }
    void handle(const Event& event, const TimerEdge& edge) { m_timers.expire(event, edge); }
    void handle(const Event& event, const Sample& sample) { m_counters.add(event, sample); }
    void handle(const Event& event, const MarkerCall& call) { m_calls.add(event, call); }
    void handle(const Event& event, const FunctionEdge& edge) { m_calls.add(event, edge); }
    void handle(const Event& event, const GraphCall& call) { m_calls.add(event, call); }

    /// These have no row, or are the PowerBuilder's.
    void handle(const Event&, const Silent&) {}
    void handle(const Event&, const LostEvents&) {}
    void handle(const Event&, const IdleChange&) {}
    void handle(const Event&, const FrequencyChange&) {}

    TraceBuilder& m_trace;
    RecordsBuilder& m_builder;
    RunTracker m_runs{m_builder};
    WaitTracker m_waits{m_builder, m_runs};
    InterruptTracker m_interrupts{m_builder};
    ActivityTracker m_activities{m_builder};
    TimerTracker m_timers{m_builder, m_activities};
    CallTracker m_calls{m_builder};
    CounterTracker m_counters{m_trace};
    OperationTracker m_operations{m_builder};
    StackTracker m_stacks{m_builder};
    DowntimeTracker m_downtime;
    Prefetcher m_prefetcher{m_builder};

    StateTable<CpuState> m_cpus;
    StateTable<NameId> m_tickRowByType;
    StateTable<CounterTrack*> m_runnable;

    /// From the first event so far to the last.
    std::optional<TimeRange> m_seen;

    /// The first event of the CPU that began last.
    Nanos m_lastCpuStart = 0;
    bool m_hasSleepTimers = false;
};

} // namespace tickscope::kernel
