#pragma once

#include "analysis/scheduling/occupancy.h"

#include <optional>
#include <string_view>
#include <vector>

namespace tickscope {

extern const OptionSpec pidOption;
extern const OptionSpec atOption;

/// The time that --at names, on the trace's own clock.
std::optional<Nanos> chosenTime(const Query& query);
/// The threads that have had the pid of --pid. Throws UsageError if there is none.
std::vector<const kernel::Thread*> chosenThreads(const Query& query);
/// What the wait cost its thread: from when its timer was due, if one ended its sleep, until it ran.
TimeRange delayOf(const kernel::Records& records, const kernel::Wait& wait);
/// The wait that begins in the range with the longest delay, as in the table wakeup-latency. Only a thread that was
/// never woken there is judged by its preemptions and its first wait.
std::optional<kernel::Wait> worstWait(const kernel::Records& records, const kernel::Thread& thread, TimeRange range);

/// Who had the CPU that the thread waited for.
std::vector<Share> sharesOfWait(const Trace& trace, const kernel::Thread& thread, const kernel::Wait& wait);
/// A row for each share, with its percentage of the range.
Table tableOfShares(const Trace& trace, const std::vector<Share>& shares, TimeRange range);

/// One part of a late wakeup.
struct Stage {
    /// Without sched_wakeup, nothing says where the delivery ends and the run queue begins.
    enum class Kind : std::uint8_t { TimerLate, Delivery, RunQueue, DeliveryAndRunQueue, Preempted };

    Kind kind;
    TimeRange range;
};

std::string_view stageName(Stage::Kind kind);

/// From when the wakeup's timer was due until it fired.
TimeRange overdueRange(const kernel::Wakeup& wakeup);
/// Timer lateness and the wait, in order. The time from the timer's firing to the wake event is in neither.
std::vector<Stage> stagesOfWait(const kernel::Records& records, const kernel::Wait& wait);
Nanos totalOf(const std::vector<Stage>& stages);

/// The largest part of a wait's delay: "7.4 ms of it before its timer fired", "all of it behind irq28:virtio0 on cpu1".
std::string describeMainCause(const Trace& trace, const kernel::Thread& thread, const kernel::Wait& wait);
Table tableOfStages(const Trace& trace, const kernel::Thread& thread, const kernel::Wait& wait);

/// The wakeup that began the wait, then the one that had woken its waker, and so on, as far as the trace proves.
std::vector<kernel::Wakeup> wakeChain(const kernel::Records& records, const kernel::Thread& thread,
                                      const kernel::Wait& wait, const Progress& progress);
Table tableOfChain(const Trace& trace, std::vector<kernel::Wakeup> chain);

} // namespace tickscope
