#include "kernel/records.h"

namespace tickscope::kernel {

std::string_view kindName(Kind kind)
{
    constexpr std::array<std::string_view, 10> names{"thread", "irq",   "softirq", "work",     "spi",
                                                     "timer",  "power", "marker",  "function", "event"};
    return names[std::size_t(kind)];
}

Nanos CpuPower::idleTimeIn(TimeRange range) const
{
    Nanos idle = 0;
    for (const auto& [state, track] : states)
        idle += state == activeState ? 0 : track->timeIn(range);
    return idle;
}

Nanos CpuPower::idleTimeAt(const FrequencyResidency& residency, TimeRange range) const
{
    const auto found = residency.spans->touching(range);
    if (found.empty())
        return 0;
    const auto first = std::size_t(found.data() - residency.spans->spans().begin());
    const Nanos before = idleTimeIn({found.front().start, std::max(found.front().start, range.begin)});
    const Nanos after = idleTimeIn({std::min(found.back().end, range.end), found.back().end});
    return residency.idleBefore[first + found.size()] - residency.idleBefore[first] - before - after;
}

std::span<const Wakeup> Records::wakeupsIn(TimeRange range) const
{
    const std::size_t first = wakeups.partitionPoint([&](const Wakeup& wakeup) { return wakeup.time < range.begin; });
    const std::size_t last = wakeups.gallop(first, [&](const Wakeup& wakeup) { return wakeup.time <= range.end; });
    return {wakeups.begin() + first, last - first};
}

std::optional<RowId> Records::wakerRow(const Wakeup& wakeup) const
{
    switch (wakeup.wakerType) {
    case Waker::Type::Thread:
        return threads[wakeup.wakerId].row;
    case Waker::Type::Interrupt:
        return activities[wakeup.wakerId].row;
    default:
        return cpus.at(wakeup.wakerCpu).runRow;
    }
}

std::string_view Records::wakerName(const Wakeup& wakeup, const NameTable& names) const
{
    switch (wakeup.wakerType) {
    case Waker::Type::Thread:
        return names[threads[wakeup.wakerId].name];
    case Waker::Type::Interrupt:
        return names[activities[wakeup.wakerId].name];
    default:
        return "idle";
    }
}

} // namespace tickscope::kernel
