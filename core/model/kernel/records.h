#pragma once

#include "model/row.h"
#include "trackers/system/event.h"

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

/// What the kernel tables read. The tracks belong to the Trace.
namespace tickscope::kernel {

/// An index into Records::threads. A pid is not enough, as pids come back.
using ThreadId = std::uint32_t;
/// An index into Records::activities.
using ActivityId = std::uint32_t;
constexpr std::uint32_t none = 0xffffffff;

std::string_view kindName(Kind kind);

/// The detail of a run's span.
struct RunDetail {
    CpuId cpu = 0;
    std::int16_t priority = 0;
    /// The state that it left in; 0 if a gap or the trace's end cut it off.
    char state = 0;

    /// Priorities run from -1 to 140, and there are at most 2^13 CPUs.
    std::uint32_t packed() const
    {
        return cpu | (std::uint32_t(priority + 512) & 0x3ff) << 14
             | std::uint32_t(static_cast<unsigned char>(state)) << 24;
    }
    static RunDetail of(const Span& run)
    {
        return {CpuId(run.detail & 0x3fff), std::int16_t(int(run.detail >> 14 & 0x3ff) - 512), char(run.detail >> 24)};
    }
};

struct PriorityStep {
    Nanos time = 0;
    std::int16_t from = 0;
    std::int16_t to = 0;
};

/// A waiting thread moves from one CPU's queue to another's.
struct QueueChange {
    Nanos time = 0;
    CpuId fromCpu = 0;
};

/// A part of a wait that was spent in one CPU's queue.
struct Queueing {
    TimeRange range;
    /// Unset where the trace ends before the thread gets a CPU.
    std::optional<CpuId> cpu;
};

/// A switch out, and the state that the thread left in.
struct Departure {
    Nanos time = 0;
    char state = 0;
};

/// Markers are written from within system calls, so they do not nest with the kernel's own calls. Either may be null.
struct CallTracks {
    CallTrack* markers = nullptr;
    CallTrack* functions = nullptr;
};

struct Thread {
    Pid pid = 0;
    Pid tgid = 0;
    NameId name = emptyName;
    /// Set where an earlier thread had the pid: when this one got it.
    std::optional<Nanos> reusedPidAt;
    std::vector<NameId> formerNames;
    /// Value: the ThreadId. Detail: a RunDetail.
    SpanTrack* runs = nullptr;
    /// The parts of its runs that interrupts took.
    SpanTrack* interrupted = nullptr;
    /// Value: an index into Records::wakeups, or none after a preemption. Detail: the CPU that it then got, or none.
    SpanTrack* waits = nullptr;
    /// In state D.
    SpanTrack* blocked = nullptr;
    /// Value: the priority that it was lent. Detail: its own. May be null.
    SpanTrack* boosts = nullptr;
    CallTracks calls;
    Column<Nanos> switchIns;
    /// The switches out that end no run, as the switch in is missing. Those with no state are other events that show
    /// the thread on a CPU, where no switch had put it.
    Column<Departure> strayDepartures;
    Column<QueueChange> queueChanges;
    Column<PriorityStep> prioritySteps;
    std::optional<RowId> row;

    /// Which CPU one of its waits was for, part by part. There is always at least one.
    std::vector<Queueing> queuesOf(const Span& wait) const;
};

/// One run of an irq or a softirq.
struct Interrupt {
    /// From entry to exit. Value: its ActivityId. Detail: its CPU.
    Span span;
    /// Its time on the CPU, which is less than the span's if it was preempted.
    Nanos duration = 0;
};

/// A row of the process table that is not a thread.
struct Activity {
    struct Lane {
        /// Value: the ActivityId. Detail: the CPU that it began on.
        SpanTrack* spans = nullptr;
        /// The parts that nested interrupts took. May be null.
        SpanTrack* interrupted = nullptr;
        /// Whether its spans are only the pieces of those in `preempted`.
        bool holdsPieces = false;
    };

    Kind kind = Kind::Event;
    NameId name = emptyName;
    std::deque<Lane> lanes;
    /// Events with no length, and entries with no exit. Detail: the CPU.
    SpanTrack* ticks = nullptr;
    /// The softirqs that were switched out and went on later, by their start.
    std::vector<Interrupt> preempted;
    /// For a device, which is in use only once however many spans overlap: the time that any covers. May be null.
    SpanTrack* inUse = nullptr;
    RowId row = 0;

    std::span<const Interrupt> preemptedIn(TimeRange range) const;
    /// The time of its spans, less that of the interrupts nested in them.
    Nanos ownTimeIn(TimeRange range) const;
    Nanos interruptedTimeIn(TimeRange range) const;
    /// How many entries and ticks are in the range.
    std::size_t countIn(TimeRange range) const;

    /// Calls `visit(const Interrupt&)` for each matched one that begins in the range.
    template <typename Visitor>
    void forEachInterrupt(TimeRange range, Visitor visit) const
    {
        for (const Lane& lane : lanes) {
            if (lane.holdsPieces)
                continue;
            for (const Span& span : lane.spans->beginningIn(range))
                visit(Interrupt{span, span.duration()});
        }
        for (const Interrupt& interrupt : preemptedIn(range))
            visit(interrupt);
    }
};

struct FrequencyResidency {
    SpanTrack* spans = nullptr;
    /// The idle time within all spans before each index.
    Column<Nanos> idleBefore;
};

struct CpuPower {
    /// By state, activeState first. Detail: 1 for a stay that a gap or the trace's end cut off.
    std::map<std::int32_t, SpanTrack*> states;
    SpanTrack* unknownState = nullptr;
    std::map<std::uint32_t, FrequencyResidency> frequencies;
    CounterTrack* frequency = nullptr;
    SpanTrack* unknownFrequency = nullptr;

    /// These two are in neither `states` nor `unknownState`. They may be null.
    SpanTrack* offline = nullptr;
    SpanTrack* suspended = nullptr;

    /// Offline and suspended time included.
    Nanos idleTimeIn(TimeRange range) const;
    /// Those of `offline` and `suspended` that it has, each with its name.
    std::vector<std::pair<std::string_view, const SpanTrack*>> downtimes() const;
    Nanos idleTimeAt(const FrequencyResidency& residency, TimeRange range) const;
};

struct Cpu {
    CpuId id = 0;
    /// As Thread::runs. Idle has no span.
    SpanTrack* runs = nullptr;
    /// Where the trace does not say who ran.
    SpanTrack* unknownRuns = nullptr;
    /// The part of that in which switches are missing.
    SpanTrack* lostRuns = nullptr;
    /// Whichever interrupt was innermost. Value: its ActivityId.
    SpanTrack* interrupts = nullptr;
    /// Ticks where a timer expired. Value: its ActivityId.
    SpanTrack* timers = nullptr;
    /// Ticks where an IPI was sent to this CPU. Value: the sender's ThreadId, or none. Detail: its CPU.
    SpanTrack* ipis = nullptr;
    SpanTrack* gaps = nullptr;
    CallTracks idleCalls;
    CpuPower power;
    bool hasSwitches = false;
    std::optional<RowId> idleRow;
    std::optional<RowId> runRow;
    std::optional<RowId> interruptRow;
};

struct Waker {
    /// SomeIrq and SomeSoftirq are known only by the event's flags.
    enum class Type : std::uint8_t { Idle, Thread, Interrupt, SomeIrq, SomeSoftirq, Unknown };
    Type type = Type::Idle;
    /// A ThreadId or an ActivityId.
    std::uint32_t id = none;
};

/// A wait that a wake event began.
struct Wakeup {
    enum class Outcome : std::uint8_t { Waiting, Ran, Discarded };

    Nanos time = 0;
    Nanos end = 0;
    /// How late the timer that ended the sleep fired; negative if it was not a timer, or is not known.
    Nanos timerLateness = -1;
    ThreadId thread = none;
    std::uint32_t wakerId = none;
    /// From when that timer was found due until the wake event.
    std::uint32_t expiryNanos = 0;
    /// From sched_waking to sched_wakeup; none unless both were seen.
    std::uint32_t deliveryNanos = none;
    CpuId wakerCpu = 0;
    CpuId cpu = 0;
    std::int16_t priority = 0;
    Waker::Type wakerType = Waker::Type::Idle;
    WakeKind kind = WakeKind::Waking;
    Outcome outcome = Outcome::Waiting;
};

struct Records {
    std::deque<Thread> threads;
    std::deque<Activity> activities;
    std::map<CpuId, Cpu> cpus;
    /// By time.
    Column<Wakeup> wakeups;
    /// The gaps of all CPUs, united.
    SpanTrack gaps;
    /// Groups of CPUs that the file itself names, as idlestat's do.
    std::vector<std::vector<CpuId>> clusters;
    /// Every ThreadId, by pid and then by age.
    std::vector<ThreadId> threadsByPid;
    bool hasSwitches = false;
    /// False if neither a switch out nor a wake event could begin a wait.
    bool showsWaits = false;
    /// False for `perf script` without its CPU column.
    bool namesCpus = true;
    /// As in NuttX, where every thread is real-time. In Linux, the smaller number is the more urgent.
    bool prioritiesRiseWithUrgency = false;

    bool isRealTime(int priority) const;
    /// False if either is unknown.
    bool isMoreUrgent(int priority, int other) const;
    /// The thread that had the pid at that time; null if none ever had it.
    const Thread* threadWithPid(Pid pid, Nanos time) const;

    std::span<const Wakeup> wakeupsIn(TimeRange range) const;
    std::optional<RowId> wakerRow(const Wakeup& wakeup) const;
    /// 0 for an interrupt and for idle.
    Pid wakerPid(const Wakeup& wakeup) const
    {
        return wakeup.wakerType == Waker::Type::Thread ? threads[wakeup.wakerId].pid : 0;
    }
    std::string_view wakerName(const Wakeup& wakeup, const NameTable& names) const;
};

} // namespace tickscope::kernel
