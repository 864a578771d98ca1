#pragma once

#include "model/kernel/records.h"
#include "table/analysis.h"
#include "table/explanation.h"

#include <optional>
#include <string>

namespace tickscope {

/// "fsync": the system call that the thread was in for all of the range. Empty if there is none, or it was not
/// recorded.
std::string syscallAround(const Query& query, const kernel::Thread& thread, TimeRange range);

/// The thread's blocked time in the range, by the system call that it was in. Unset if it has none in any.
std::optional<Explanation::Section> blockedSection(const Query& query, const kernel::Thread& thread, TimeRange range);

/// In an RTOS, its blocked time in the range, by what it waited for. Unset if the recording names none of that.
std::optional<Explanation::Section> blockedOnSection(const Query& query, const kernel::Thread& thread, TimeRange range);

/// " at priority 3", of its runs in the range. Empty if none has a priority.
std::string priorityOfRuns(const kernel::Thread& thread, TimeRange range);

/// Its time on a CPU in the range, by CPU and frequency. Unset if it did not run.
std::optional<Explanation::Section> placementSection(const Query& query, const kernel::Thread& thread, TimeRange range);

/// "dd:164 was blocked for 31 ms in write, until woken by irq27:virtio0."
std::string describeBlock(const Query& query, const kernel::Thread& thread, TimeRange block);

} // namespace tickscope
