#pragma once

#include "model/kernel/ids.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tickscope::kernel {

/// What differs from one operating system to the next. Everything that reads Records asks here.
struct Profile {
    enum class Urgent : std::uint8_t { Smaller, Larger, Unknown };

    std::string_view name;

    /// Which of two priorities is the more urgent.
    Urgent urgent = Urgent::Unknown;

    /// From this priority on, threads share the CPU fairly. Unset where the most urgent thread always has it.
    std::optional<int> firstNormalPriority;

    /// Whether it calls its threads tasks.
    bool hasTasks = false;

    /// Whether a thread's id is an address, which people read in hex.
    bool hasAddresses = false;

    /// Whether its events are Linux's tracepoints, so that advice on those can help.
    bool hasTracepoints = false;

    /// Whether every block is logged alike. In Linux, one in state D is a trouble; in an RTOS, it is how a task sleeps.
    bool blocksToSleep = false;

    /// Whether a thread of that priority should get a CPU at once, so that load alone does not excuse its wait.
    bool isRealTime(int priority) const;

    /// False if either is unknown.
    bool isMoreUrgent(int priority, int other) const;

    /// "thread" or "task".
    std::string_view thread() const { return hasTasks ? "task" : "thread"; }

    /// A text of ours about threads, in this system's words. It must hold none of the user's names.
    std::string inOwnWords(std::string text) const;

    /// "cyclictest:165", or "control:0x20000e28".
    std::string titleOf(std::string_view threadName, Pid pid) const;
};

/// "0x2000a1c0".
std::string addressText(std::uint64_t address);

/// "name:id", but an address that is also the name is said once.
std::string threadTitle(std::string_view name, Pid pid, bool isAddress);

namespace profile {

extern const Profile linuxKernel;

/// NuttX's `trace dump`, which imitates ftrace.
extern const Profile nuttxAsFtrace;

/// A firmware's own log, which gives its tasks names or numbers.
extern const Profile ownLog;

extern const Profile zephyr;
extern const Profile threadX;

/// Firmware that does not say what it runs.
extern const Profile anyRtos;

/// The RTOS that calls itself so, perhaps with a version. For one that is not known, it is anyRtos.
const Profile& ofRtos(std::string_view name);

} // namespace profile

} // namespace tickscope::kernel
