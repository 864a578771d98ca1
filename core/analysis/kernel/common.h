#pragma once

#include "model/kernel/records.h"
#include "table/analysis.h"

namespace tickscope {

inline bool isKernelTrace(const Trace& trace)
{
    return trace.records<kernel::Records>() != nullptr;
}

/// Whether it is a kernel trace whose clock has a unit, so that its durations can be held against a time.
inline bool isTimedKernelTrace(const Trace& trace)
{
    return isKernelTrace(trace) && trace.unit == TimeUnit::Nanoseconds;
}

/// The trace must be a kernel trace, here and in the tests of its events below.
inline const kernel::Records& kernelRecords(const Trace& trace)
{
    return *trace.records<kernel::Records>();
}

inline bool isInterrupt(const kernel::Activity& activity)
{
    return activity.kind == kernel::Kind::Irq || activity.kind == kernel::Kind::Softirq;
}

inline bool hasInterrupts(const Trace& trace)
{
    return std::ranges::any_of(kernelRecords(trace).activities, isInterrupt);
}

inline bool isOfRtos(const Trace& trace)
{
    return kernel::profileOf(trace).blocksToSleep;
}

/// What to record, in Linux's events. It is empty for a system that has other events.
inline std::string linuxAdvice(const Trace& trace, std::string_view advice)
{
    return std::string(kernel::profileOf(trace).hasTracepoints ? advice : "");
}

constexpr std::string_view priorityScale =
    "Lower is more urgent in Linux, Zephyr and ThreadX, and higher in FreeRTOS, embOS and NuttX";

inline Cell priorityCell(int priority)
{
    return priority == kernel::unknownPriority ? Cell() : integerCell(priority);
}

inline bool hasIdleEvents(const Trace& trace)
{
    return std::ranges::any_of(kernelRecords(trace).cpus,
                               [](const auto& cpu) { return !cpu.second.power.states.empty(); });
}

inline bool hasSwitches(const Trace& trace)
{
    return kernelRecords(trace).hasSwitches;
}

inline bool hasWakeups(const Trace& trace)
{
    return !kernelRecords(trace).wakeups.empty();
}

inline bool hasTimedWakeups(const Trace& trace)
{
    return isTimedKernelTrace(trace) && hasSwitches(trace) && hasWakeups(trace);
}

inline bool hasResponses(const Trace& trace)
{
    const auto responds = [](const kernel::Thread& task) { return !task.responses.empty(); };
    return isOfRtos(trace) && std::ranges::any_of(kernelRecords(trace).threads, responds);
}

inline constexpr TablePanel powerPanel{.id = "CPU power", .title = "CPU power"};
inline constexpr TablePanel wakeupsPanel{.id = "Wakeups", .title = "Wakeups"};

constexpr std::string_view idleHint = "Record the event power:cpu_idle to fill this table.";
constexpr std::string_view wakeupHint =
    "Record sched:sched_switch and sched:sched_waking (or sched_wakeup) to fill this table.";

} // namespace tickscope
