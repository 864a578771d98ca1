#pragma once

#include "base/time.h"
#include "model/kernel/profile.h"
#include "model/names.h"

#include <cstdint>
#include <optional>
#include <unordered_map>

namespace tickscope::rtos {

/// Where a task or an object is in the target's memory, which is what a recording knows it by.
using Address = std::uint64_t;

/// When and where an event was logged.
struct Moment {
    Nanos time = 0;
    kernel::CpuId cpu = 0;
};

/// What a recording says of its system anywhere, and that holds throughout. A reader gathers it in a first pass.
struct Roster {
    struct Task {
        NameId name = emptyName;
        /// The first that the recording gives.
        std::optional<std::int64_t> priority;
        /// Whether the system said that it was idle while this task had the CPU.
        bool wasSeenIdle = false;
    };

    const kernel::Profile* profile = &kernel::profile::anyRtos;
    std::unordered_map<Address, Task> tasks;

    /// The names of queues, semaphores, mutexes and timers.
    std::unordered_map<Address, NameId> objects;

    /// Throws FileError if there would be more tasks than there may be rows.
    Task& task(Address address);

    /// A task that is named "idle" is, and so is one with no name that was seen idle.
    bool isIdle(Address address, const NameTable& names) const;

    /// Empty if it has none.
    NameId nameOfObject(Address address) const;
};

} // namespace tickscope::rtos
