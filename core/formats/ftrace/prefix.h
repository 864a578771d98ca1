#pragma once

#include "trackers/system/event.h"

#include <optional>

namespace tickscope::ftrace {

/// The columns before an event, in any of the layouts that the kernel, trace-cmd and perf print:
///
///       bash-1234  (   1234) [002] d..2.  7.364507: body       the kernel; TGID and flags are optional
///     irqs:  bash-1234  [002]  7.364507: body                  trace-cmd report, with an instance
///       bash-1234    2d..2.  851873us+: body                   the latency format, and report -l
///       bash  1234 [002]  7.364507:  sched:body                perf script
struct Prefix {
    std::string_view task;
    /// kernel::runningTask where perf does not say.
    kernel::EventPid pid = 0;
    kernel::EventPid tgid = 0;
    /// Only perf script can leave the CPU out.
    std::optional<std::uint32_t> cpu;
    /// Nanoseconds, or ticks.
    std::int64_t stamp = 0;
    bool isTicks = false;
    bool isPerf = false;
    /// Whether perf printed a subsystem before the event's name, as it does for a tracepoint and not for a sample.
    bool hasSubsystem = false;
    kernel::Level level = kernel::Level::Task;
    /// The flags as they are printed; empty if the line has none.
    std::string_view flags;
    /// Where the '-' before the pid is. perf prints none.
    std::size_t dash = 0;
    /// Where the ':' after the stamp is.
    std::size_t colon = 0;
    /// What follows the stamp. From perf's, the period and the event's subsystem have been dropped.
    std::string_view body;
};

/// Nothing for a line that begins with '#', whatever follows.
std::optional<Prefix> parsePrefix(std::string_view line);
/// False for what the kernel prints when it has forgotten a name: "<...>", "<7952>".
bool isTaskName(std::string_view task);

} // namespace tickscope::ftrace
