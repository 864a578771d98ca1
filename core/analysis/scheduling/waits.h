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
TimeRange delayOf(const kernel::Records& records, const Span& wait);
/// The wait that begins in the range with the longest delay, as in the table wakeup-latency. Only a thread that was
/// never woken there is judged by its preemptions and its first wait.
const Span* worstWait(const kernel::Records& records, const kernel::Thread& thread, TimeRange range);

/// Who had the CPU that the thread waited for.
std::vector<Share> sharesOfWait(const Trace& trace, const kernel::Thread& thread, const Span& wait);
/// Columns kind, comm, pid, time_us and pct.
Table tableOfShares(const Trace& trace, std::vector<Share> shares, TimeRange range);

struct Stage {
    std::string_view name;
    TimeRange range;
};

/// From when the wakeup's timer was due until it fired.
TimeRange overdueRange(const kernel::Wakeup& wakeup);
/// Timer lateness and the wait, in order. The time from the timer's firing to the wake event is in neither.
std::vector<Stage> stagesOfWait(const kernel::Records& records, const Span& wait);
Nanos totalOf(const std::vector<Stage>& stages);
Table tableOfStages(const Trace& trace, const kernel::Thread& thread, const Span& wait);

/// The wakeup that began the wait, then the one that had woken its waker, and so on, as far as the trace proves.
std::vector<const kernel::Wakeup*> wakeChain(const kernel::Records& records, const kernel::Thread& thread,
                                             const Span& wait, const Progress& progress);
Table tableOfChain(const Trace& trace, std::vector<const kernel::Wakeup*> chain);

} // namespace tickscope
