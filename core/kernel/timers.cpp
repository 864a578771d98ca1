#include "kernel/timers.h"

namespace tickscope::kernel {

void Timers::arm(const Event& event, const SleepTimer& timer)
{
    if (const ThreadId thread = m_directory.threadOf(event.context.pid); thread != none)
        m_threads[thread] = {timer, m_generation};
}

void Timers::expire(const Event& event, const TimerEdge& edge)
{
    const CpuId cpu = event.context.cpu;
    m_activities.add(event, {Kind::Timer, Pairing::PerThread, edge.isEntry, edge.row, edge.isHighResolution ? 1U : 0U});
    if (edge.isEntry)
        m_directory.cpu(cpu).timers->appendTick(event.time, m_directory.activityOf(Kind::Timer, edge.row));
    if (edge.isHighResolution)
        m_cpus[cpu] = {edge, edge.isEntry && edge.endsSleep ? m_generation : 0};
}

Nanos Timers::takeLateness(CpuId cpu, ThreadId thread)
{
    const Armed armed = std::exchange(m_threads[thread], {});
    const Expiring& expiring = m_cpus[cpu];
    if (armed.generation != m_generation || expiring.generation != m_generation
        || (armed.timer.pointer != 0 && expiring.edge.pointer != 0 && armed.timer.pointer != expiring.edge.pointer))
        return -1;
    // A timer with slack may fire before its deadline.
    return std::max<Nanos>(0, saturate(Wide(expiring.edge.now) - armed.timer.expires));
}

} // namespace tickscope::kernel
