#include "trackers/system/timertracker.h"

#include <utility>

namespace tickscope::kernel {

void Timers::arm(const Event& event, const SleepTimer& timer)
{
    if (const ThreadId thread = m_directory.threadOf(event.context.pid); thread != none)
        m_threads[thread] = {timer, m_generation};
}

void Timers::expire(const Event& event, const TimerEdge& edge)
{
    const CpuId cpu = event.context.cpu;
    m_activities.add(event,
                     {Kind::Timer, Pairing::NestedPerThread, edge.isEntry, edge.row, edge.isHighResolution ? 1U : 0U});
    if (edge.isEntry)
        m_directory.cpu(cpu).timers->appendTick(event.time, m_directory.activityOf(Kind::Timer, edge.row));
    if (!edge.isHighResolution)
        return;
    auto& [current, beneath, lastNow, lastNowLoggedAt] = m_cpus[cpu];
    if (edge.isEntry && std::exchange(lastNow, edge.now) != edge.now)
        lastNowLoggedAt = event.time;
    if (edge.isEntry)
        beneath = std::exchange(current, {edge, edge.endsSleep ? m_generation : 0, lastNowLoggedAt});
    else
        current = std::exchange(beneath, {});
}

std::optional<Timers::Lateness> Timers::takeLateness(CpuId cpu, ThreadId thread)
{
    const Armed armed = std::exchange(m_threads[thread], {});
    // A timer ends one sleep, and its exit may not be recorded.
    const Expiring expiring = std::exchange(m_cpus[cpu].current, {});
    if (armed.generation != m_generation || expiring.generation != m_generation
        || (armed.timer.pointer != 0 && expiring.edge.pointer != 0 && armed.timer.pointer != expiring.edge.pointer))
        return std::nullopt;
    // A timer with slack may fire before its deadline.
    return Lateness{std::max<Nanos>(0, saturate(Wide(expiring.edge.now) - armed.timer.expires)), expiring.foundAt};
}

} // namespace tickscope::kernel
