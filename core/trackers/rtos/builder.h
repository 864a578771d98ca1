#pragma once

#include "trackers/rtos/blockcauses.h"
#include "trackers/rtos/callpairer.h"
#include "trackers/rtos/tasktracker.h"
#include "trackers/system/activitytracker.h"
#include "trackers/system/countertracker.h"
#include "trackers/system/interrupttracker.h"

#include <array>
#include <optional>
#include <unordered_map>

namespace tickscope::rtos {

/// Makes an RTOS's records, tracks and rows, which are the same as Linux's to all that reads them. It knows no file
/// format. Events come in order of time: noteEvent() for each, and then what it means. The reader adds
/// them to the index of events itself, which it may do on another thread until finish().
class Builder {
public:
    /// The roster must be complete, and outlast the builder.
    Builder(TraceBuilder& trace, const Roster& roster);

    void noteEvent(Moment at)
    {
        std::optional<Nanos>& lastEvent = m_cpus[at.cpu].lastEvent;
        if (!lastEvent) [[unlikely]]
            noteFirstEvent(at);
        lastEvent = at.time;
    }

    /// Events are missing between the CPU's last and that time. It comes before the event that ends the gap.
    void addGap(Moment until, ProblemKind kind, std::string_view message);

    /// One of the CPU's several streams lacks events, while the others go on. The first comes where the gap begins, and
    /// the second where it ends.
    void beginGapOfStream(kernel::CpuId cpu, TimeRange gap, ProblemKind kind, std::string_view message);
    void endGapOfStream(Moment at) { forgetState(at.cpu, m_cpus[at.cpu].lastEvent.value_or(at.time)); }

    /// Events are missing after the CPU's last.
    void addFinalGap(kernel::CpuId cpu, ProblemKind kind, std::string_view message);

    /// Nothing is missing, but the CPU logs nothing more, though others may.
    void endCpu(kernel::CpuId cpu) { m_cpus[cpu].hasEnded = true; }

    void run(Moment at, Address task) { runThread(at, threadOf(task)); }
    void runIdle(Moment at) { runThread(at, kernel::none); }
    void stop(Moment at) { m_tasks.stop(at); }
    void stop(Moment at, Address task) { m_tasks.stop(at, threadOf(task)); }

    /// Its waker is whoever has the CPU, unless the reader knows that that is wrong.
    void ready(Moment at, Address task, std::optional<kernel::Waker::Type> waker = std::nullopt);

    /// The cause is for a recording that gives it with the block. It is else found from the task's calls.
    void block(Moment at, Address task, NameId cause = emptyName);
    void endTask(Moment at, Address task) { m_tasks.end(at.time, threadOf(task)); }
    void setPriority(Moment at, Address task, std::int64_t priority);

    /// `row` is the interrupt's name, which is "isr" for one that has no number.
    void enter(Moment at, std::optional<std::uint32_t> number, NameId row);
    void exit(Moment at);
    std::size_t openInterrupts(kernel::CpuId cpu) { return m_interrupts.depth(cpu); }

    void beginCall(Moment at, const ApiCall& call);
    void endCall(Moment at, NameId name);

    /// A call of which the recording never has the end. It is a tick.
    void addUnendedCall(Moment at, const ApiCall& call);

    void beginMarker(Moment at, NameId name);
    void endMarker(Moment at, NameId name);
    void enterFunction(Moment at, Address task, NameId name)
    {
        m_calls.enterFunction(callerOf(threadOf(task), at.cpu), name, at.time);
    }
    void leaveFunction(Moment at, Address task, NameId name)
    {
        m_calls.leaveFunction(callerOf(threadOf(task), at.cpu), name, at.time);
    }

    void enterTimer(Moment at, NameId row) { addTimerEdge(at, kernel::Edge::Begin, row); }
    void leaveTimer(Moment at) { addTimerEdge(at, kernel::Edge::End, emptyName); }
    void addSample(Moment at, NameId counter, double value);

    /// A tick on the row "event:NAME", or on "marker:NAME".
    void addTick(Moment at, NameId name) { addTick(at, kernel::Kind::Event, m_eventRows[name], name); }
    void addMark(Moment at, NameId name) { addTick(at, kernel::Kind::Marker, m_markerRows[name], name); }

    /// Finishes the trace's tracks, and adds the rows.
    void finish();

private:
    struct CpuState {
        std::optional<Nanos> lastEvent;
        bool hasEnded = false;
        bool endsInGap = false;
        /// When the outermost open interrupt began, and how many switches there have been within it.
        Nanos interruptedSince = 0;
        std::size_t switchesWithin = 0;
    };

    struct RecentTask {
        std::optional<Address> address;
        kernel::ThreadId thread = kernel::none;
    };

    /// `kernel::none` for an idle task.
    kernel::ThreadId threadOf(Address task)
    {
        // Addresses are aligned, so their lowest bits are all alike.
        RecentTask& recent = m_recentTasks[(task ^ task >> 3 ^ task >> 9) % m_recentTasks.size()];
        if (recent.address != task)
            recent = {task, findThread(task)};
        return recent.thread;
    }
    void noteFirstEvent(Moment at);
    kernel::ThreadId findThread(Address task);
    std::int16_t storedPriority(std::int64_t priority);

    void runThread(Moment at, kernel::ThreadId thread);
    Caller callerOn(kernel::CpuId cpu);
    static Caller callerOf(kernel::ThreadId thread, kernel::CpuId cpu);
    void addTimerEdge(Moment at, kernel::Edge edge, NameId row);
    void addTick(Moment at, kernel::Kind kind, NameId& row, NameId name);
    void flushInterrupts(kernel::CpuId cpu, Nanos time);
    void interruptRecording(kernel::CpuId cpu, TimeRange gap);
    void forgetState(kernel::CpuId cpu, Nanos time);

    TraceBuilder& m_trace;
    const Roster& m_roster;
    kernel::RecordsBuilder m_builder{m_trace};
    TaskTracker m_tasks{m_builder};
    BlockCauses m_causes{m_builder, m_roster};
    CallPairer m_calls{m_builder};
    kernel::InterruptTracker m_interrupts{m_builder};
    kernel::ActivityTracker m_timers{m_builder};
    kernel::CounterTracker m_counters{m_trace};

    kernel::StateTable<CpuState> m_cpus;
    std::optional<Nanos> m_firstEvent;
    std::unordered_map<Address, kernel::ThreadId> m_threads;
    std::array<RecentTask, 256> m_recentTasks{};

    /// The names of the rows of ticks, by the names of their events.
    kernel::StateTable<NameId> m_eventRows;
    kernel::StateTable<NameId> m_markerRows;
};

} // namespace tickscope::rtos
