#include "trackers/system/downtimetracker.h"

#include <utility>

namespace tickscope::kernel {

DowntimeTracker::Change DowntimeTracker::followClosely(const Event& event)
{
    // In a suspend to idle, the thread that asked for it is switched out, and the C-states tell the rest.
    const bool endsClaim = event.context.followsGap || std::holds_alternative<Switch>(event.payload);
    if (endsClaim && m_suspend && m_suspend->cpu == event.context.cpu)
        m_suspend.reset();

    if (const auto* step = std::get_if<HotplugStep>(&event.payload))
        return take(event, *step);
    if (const auto* step = std::get_if<SuspendStep>(&event.payload))
        return take(event, *step);
    return {};
}

DowntimeTracker::Change DowntimeTracker::take(const Event& event, const HotplugStep& step)
{
    if (step.stage == HotplugStep::Stage::EnterTakedown) {
        m_goingDown.insert(step.cpu);
        return {};
    }
    // The dying CPU logs steps of its own within the takedown.
    if (step.cpu == event.context.cpu)
        return {};
    const bool wasGoingDown = m_goingDown.erase(step.cpu) > 0;
    if (wasGoingDown && step.stage == HotplugStep::Stage::Succeed)
        return {.wentOffline = step.cpu};
    return {};
}

DowntimeTracker::Change DowntimeTracker::take(const Event& event, const SuspendStep& step)
{
    const CpuId logger = event.context.cpu;
    if (step.phase == SuspendStep::Phase::CpuOff && step.edge == Edge::End && step.cpu != logger)
        return {.wentOffline = step.cpu};
    if (step.phase != SuspendStep::Phase::Machine)
        return {};

    if (step.edge == Edge::Begin) {
        m_suspend = {logger, event.time};
        return {};
    }
    const auto suspend = std::exchange(m_suspend, std::nullopt);
    if (suspend && suspend->cpu == logger)
        return {.suspendedSince = suspend->since};
    return {};
}

} // namespace tickscope::kernel
