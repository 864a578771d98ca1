#pragma once

#include "model/kernel/operations.h"
#include "model/kernel/profile.h"
#include "model/kernel/spans.h"
#include "model/kernel/wakeup.h"
#include "model/trace.h"
#include "model/track.h"

#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

/// What the kernel tables read. The tracks belong to the Trace.
namespace tickscope::kernel {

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
    char state = stillRunning;
};

/// Markers are written from within system calls, so they do not nest with the kernel's own calls. Either may be null.
struct CallTracks {
    const CallTrack* markers = nullptr;
    const CallTrack* functions = nullptr;
};

struct Thread {
    Pid pid = 0;
    /// Whether the pid is an address, as its Profile says.
    bool hasAddress = false;
    Pid tgid = 0;
    /// The process that its markers name. In a container, that is not its tgid.
    Pid markedProcess = 0;
    NameId name = emptyName;
    /// Set where an earlier thread had the pid: when this one got it.
    std::optional<Nanos> reusedPidAt;
    std::vector<NameId> formerNames;

    Track<Run> runs;
    /// The parts of its runs that interrupts took.
    Track<> interrupted;
    Track<Wait> waits;
    Track<Block> blocked;
    /// The start of the block that only the trace's end ended.
    std::optional<Nanos> stillBlockedSince;
    /// In an RTOS: from when it became ready until its next block.
    Track<> responses;
    /// The start of a response that goes on at the trace's end.
    std::optional<Nanos> stillRespondingSince;
    Track<StackSample> samples;
    Track<Boost> boosts;
    CallTracks calls;
    PackedColumn<Nanos> switchIns;
    /// The switches out that end no run, as the switch in is missing. Those that are stillRunning are other events that
    /// show the thread on a CPU, where no switch had put it.
    Column<Departure> strayDepartures;
    Column<QueueChange> queueChanges;
    /// The CPU in whose queue it was last seen, which is where a wait that the trace ends in was spent.
    std::optional<CpuId> lastQueue;
    Column<PriorityStep> prioritySteps;
    std::optional<RowId> row;
    std::optional<RowId> syscallRow;

    /// "cyclictest:165".
    std::string title(const NameTable& names) const;

    /// Which CPU one of its waits was for, part by part. There is always at least one.
    std::vector<Queueing> queuesOf(const Wait& wait) const;
};

/// One run of an irq or a softirq.
struct Interrupt {
    /// From entry to exit.
    ActivitySpan span;
    /// Its time on the CPU, which is less than the span's if it was preempted.
    Nanos duration = 0;
};

/// A row of the process table that is not a thread.
struct Activity {
    struct Lane {
        Track<ActivitySpan> spans;
        /// The parts that nested interrupts took.
        Track<ActivitySpan> interrupted;
        /// Whether its spans are only the pieces of those in `preempted`.
        bool holdsPieces = false;
    };

    Kind kind = Kind::Event;
    Purpose purpose = Purpose::Other;
    NameId name = emptyName;
    /// A list, as a lane must stay at its address, and most rows have none.
    std::list<Lane> lanes;
    /// Events with no length, and entries with no exit.
    Track<ActivitySpan> ticks;
    /// The softirqs that were switched out and went on later, by their start.
    std::vector<Interrupt> preempted;
    /// For a device, which is in use only once however many spans overlap: the time that any covers.
    Track<> inUse;
    /// The start of the span that only the trace's end ended, as a wake lock's can be.
    std::optional<Nanos> stillHeldSince;
    /// The process that wrote all its spans; 0 if they are of none or of several.
    Pid owner = 0;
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
            for (const ActivitySpan& span : lane.spans.beginningIn(range))
                visit(Interrupt{span, span.duration()});
        }
        for (const Interrupt& interrupt : preemptedIn(range))
            visit(interrupt);
    }
};

/// A lane of a process whose async markers have too many names for each to be an Activity.
struct MarkerLane {
    /// 0 for the names that several processes use.
    Pid owner = 0;
    Track<MarkerSpan> spans;
    RowId row = 0;
};

struct FrequencyResidency {
    Track<> spans;
    /// The idle time within all of its spans before each one.
    Column<Nanos> idleBefore;
};

/// The time for which a CPU was in no C-state, for one reason.
struct Downtime {
    std::string_view name;
    const Track<Stay>& stays;
};

struct CpuPower {
    /// The stays in each C-state. The first key is activeState.
    std::map<std::int32_t, Track<Stay>> states;
    /// It exists only if the CPU has idle events.
    Track<Stay> unknownState;

    /// The time spent at each frequency, whose key is in kilohertz.
    std::map<std::uint32_t, FrequencyResidency> frequencies;
    const CounterTrack* frequency = nullptr;
    Track<> unknownFrequency;

    /// These two are in neither `states` nor `unknownState`.
    Track<Stay> offline;
    Track<Stay> suspended;

    /// Those of `offline` and `suspended` that it has.
    std::vector<Downtime> downtimes() const;

    /// Offline and suspended time count as idle.
    Nanos idleTimeIn(TimeRange range) const;

    /// Prepares for idleTimeAt(), once the tracks are finished.
    void sumIdleByFrequency();
    Nanos idleTimeAt(const FrequencyResidency& residency, TimeRange range) const;
};

struct Cpu {
    CpuId id = 0;
    /// The idle task has no runs here.
    Track<Run> runs;
    /// Where the trace does not say who ran.
    Track<> unknownRuns;
    /// The part of that in which switches are missing.
    Track<> lostRuns;
    /// From one task's stop to the next one's run, in an RTOS that logs both.
    Track<> switching;
    /// At each moment, the innermost of the interrupts that were open.
    Track<ActivitySpan> interrupts;
    /// Ticks where a timer expired.
    Track<ActivitySpan> timers;
    Track<SentIpi> ipis;
    Track<> gaps;
    PackedColumn<Nanos> switches;
    CallTracks idleCalls;
    Track<StackSample> idleSamples;
    CpuPower power;
    /// False for a CPU that only other CPUs' events name.
    bool hasEvents = false;

    /// The one line that stands for its other rows.
    std::optional<RowId> row;
    CpuSummary summary;

    std::optional<RowId> idleRow;
    std::optional<RowId> runRow;
    std::optional<RowId> interruptRow;

    bool hasSwitches() const { return !switches.empty(); }

    /// The time in a thread other than idle, or in an interrupt.
    Nanos busyTimeIn(TimeRange range) const;

    /// The time for which the trace does not say whether it was busy.
    Nanos unknownTimeIn(TimeRange range) const;
};

struct Records {
    /// Never null.
    const Profile* profile = &profile::linuxKernel;

    std::deque<Thread> threads;
    std::deque<Activity> activities;
    /// Those of one process stand together.
    std::vector<MarkerLane> markerLanes;
    std::map<CpuId, Cpu> cpus;
    /// In order of time.
    Wakeups wakeups;
    std::array<Operations, families.size()> operations;
    Column<Transaction> transactions;
    /// How many threads the scheduler counted on each CPU, the running one included, where that was recorded.
    std::map<CpuId, const CounterTrack*> runnable;
    /// As `uname -m` has it. Empty unless the file says.
    std::string architecture;
    /// The gaps of all CPUs, united.
    SpanTrack gaps;
    /// Where the trace was cut out of a longer one.
    std::set<Nanos> cutTimes;
    /// Groups of CPUs that the file itself names, as idlestat's do.
    std::vector<std::vector<CpuId>> clusters;
    /// Every ThreadId, by pid and then by age.
    std::vector<ThreadId> threadsByPid;
    bool hasSwitches = false;
    /// Whether any block has a stack or a function.
    bool namesBlocks = false;
    /// False if neither a switch out nor a wake event could begin a wait.
    bool showsWaits = false;
    /// Whether its events can be written out as ftrace text.
    bool isOfFtrace = true;
    /// False for `perf script` without its CPU column.
    bool namesCpus = true;
    /// False where events do not say who logged them, as LTTng's mostly do not.
    bool hasWitnesses = true;

    /// Whether a span begins or ends only because a cut does, so that its real duration is not known.
    bool isClippedByCut(TimeRange span) const { return cutTimes.contains(span.begin) || cutTimes.contains(span.end); }

    const Operations& operationsOf(Family family) const { return operations[std::size_t(family)]; }
    Operations& operationsOf(Family family) { return operations[std::size_t(family)]; }

    /// The thread that had the pid at that time; null if none ever had it.
    const Thread* threadWithPid(Pid pid, Nanos time) const;

    /// Unset for a wait that a preemption began.
    std::optional<Wakeup> wakeupOf(const Wait& wait) const;
    void discardWakeup(WakeupId id);
    Wakeups::Slice wakeupsIn(TimeRange range) const { return wakeups.between(range.begin, range.end); }
    std::optional<RowId> wakerRow(const Wakeup& wakeup) const;
    /// 0 for an interrupt and for idle.
    Pid wakerPid(const Wakeup& wakeup) const
    {
        return wakeup.wakerType == Waker::Type::Thread ? threads[wakeup.wakerId].pid : 0;
    }
    /// As files have it, where a waker that the trace does not name is "idle", "irq", "softirq" or "unknown".
    std::string_view wakerName(const Wakeup& wakeup, const NameTable& names) const;

    /// For people: "ui-main:156", "irq28:virtio0" or "an untraced interrupt".
    std::string wakerTitle(const Wakeup& wakeup, const NameTable& names) const;
};

/// The profile of the traced system. A trace without kernel records gets Linux's.
const Profile& profileOf(const Trace& trace);

} // namespace tickscope::kernel
