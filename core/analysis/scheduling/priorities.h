#pragma once

#include "model/kernel/records.h"

#include <algorithm>
#include <optional>

namespace tickscope {

/// The priority that the thread had as it began to wait, if the trace says.
std::optional<int> priorityDuring(const kernel::Records& records, const kernel::Thread& thread,
                                  const kernel::Wait& wait);

/// Whether the trace gives any priority, and its system says which way they run.
bool knowsPriorities(const kernel::Records& records);

/// The part of a wait in which more urgent threads or equal ones had the CPU, as the scheduler means them to. A thread
/// whose priority is not known counts as one of them.
Nanos timeBehindRightfulThreads(const kernel::Records& records, const kernel::Wakeup& wakeup);

/// The priorities that a thread had over a stretch of time.
struct Priorities {
    /// The one that it had for longest.
    int longest = 0;
    int least = 0;
    int greatest = 0;

    /// Unset for a priority that the trace does not give.
    static std::optional<Priorities> only(int priority)
    {
        if (priority == kernel::unknownPriority)
            return std::nullopt;
        return Priorities{priority, priority, priority};
    }

    /// Makes `least` and `greatest` take in the other's.
    void widenTo(const Priorities& other)
    {
        least = std::min(least, other.least);
        greatest = std::max(greatest, other.greatest);
    }
};

/// Covers the part of the run that is in the range. Unset if the trace gives no priority.
std::optional<Priorities> prioritiesOfRun(const kernel::Records& records, const kernel::Run& run, TimeRange range);

/// The part of a wait in which the thread was real-time, and a less urgent one had the CPU that it waited for.
struct Inversion {
    Nanos time = 0;
    /// Who had most of that time, with the two priorities in its longest piece.
    const kernel::Thread* holder = nullptr;
    int holderPriority = 0;
    int waiterPriority = 0;
    kernel::CpuId cpu = 0;
};

std::optional<Inversion> inversionIn(const kernel::Records& records, const kernel::Thread& thread,
                                     const kernel::Wait& wait);

} // namespace tickscope
