#pragma once

#include "trackers/system/event.h"

#include <optional>
#include <set>

namespace tickscope::kernel {

/// Finds the events at which a CPU goes offline, and at which the machine wakes from a suspend.
class DowntimeTracker {
public:
    struct Change {
        std::optional<CpuId> wentOffline;
        /// The CPU that logged the event was suspended from then until now.
        std::optional<Nanos> suspendedSince;
    };

    /// Must see every event, in order.
    Change follow(const Event& event)
    {
        const bool isStep =
            std::holds_alternative<HotplugStep>(event.payload) || std::holds_alternative<SuspendStep>(event.payload);
        if (!isStep && !m_suspend) [[likely]]
            return {};
        return followClosely(event);
    }

private:
    struct Suspend {
        CpuId cpu;
        Nanos since;
    };

    Change followClosely(const Event& event);
    Change take(const Event& event, const HotplugStep& step);
    Change take(const Event& event, const SuspendStep& step);

    std::set<CpuId> m_goingDown;
    std::optional<Suspend> m_suspend;
};

} // namespace tickscope::kernel
