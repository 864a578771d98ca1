#pragma once

#include "model/kernel/records.h"
#include "table/analysis.h"

#include <functional>
#include <optional>
#include <vector>

namespace tickscope {

/// The part of a wait in which the thread was real-time, and a less urgent one had the CPU that it waited for.
struct Inversion {
    Nanos time = 0;
    /// Who had most of that time, with the two priorities in its longest piece.
    const kernel::Thread* holder = nullptr;
    int holderPriority = 0;
    int waiterPriority = 0;
    kernel::CpuId cpu = 0;

    bool operator==(const Inversion&) const = default;
};

/// It takes a step for each run within the wait.
std::optional<Inversion> inversionIn(const kernel::Records& records, const kernel::Thread& thread,
                                     const kernel::Wait& wait);

struct InvertedWait {
    const kernel::Thread* thread;
    kernel::Wait wait;
    Inversion inversion;
};

/// Of the waits that touch the query's range and are wanted, those with an inversion, by thread and then by time.
/// Long waits that overlap share the steps for their runs.
std::vector<InvertedWait> findInvertedWaits(const Query& query,
                                            const std::function<bool(const kernel::Wait&)>& isWanted);

} // namespace tickscope
