#include "trackers/system/timertracker.h"

#include <utility>

namespace tickscope::kernel {

void TimerTracker::arm(const Event& event, const SleepTimer& timer)
{
    if (const ThreadId thread = m_builder.threadOf(event.context.pid); thread != none)
        m_threads[thread] = {timer, m_generation};
}

void TimerTracker::expire(const Event& event, const TimerEdge& timer)
{
    const CpuId cpu = event.context.cpu;
    if (timer.edge == Edge::Begin) {
        const ActivityId activity = m_builder.activityOf(Kind::Timer, timer.row, timer.purpose);
        m_builder.cpu(cpu).timers.append({{event.time, event.time}, activity, cpu});
    }

    // An exit does not say which timer it is of, so it ends the newest of its kind.
    m_activities.add(event, {Kind::Timer, Pairing::NestedPerThread, timer.edge, timer.row, std::uint64_t(timer.kind)});
    if (timer.kind != TimerKind::HighResolution)
        return;

    CpuState& state = m_cpus[cpu];
    if (timer.edge == Edge::Begin) {
        beginHighResolution(state, event.time, timer);
    } else {
        state.current = state.beneath;
        state.beneath = {};
    }
}

void TimerTracker::beginHighResolution(CpuState& cpu, Nanos time, const TimerEdge& timer) const
{
    if (cpu.lastNow != timer.now) {
        cpu.lastNow = timer.now;
        cpu.lastNowLoggedAt = time;
    }

    const bool endsSleep = timer.purpose == Purpose::SleepTimer && timer.hasReading;
    // A timer that ends no sleep is of no generation, so that no wakeup is put down to it.
    cpu.beneath = cpu.current;
    cpu.current = {.edge = timer, .generation = endsSleep ? m_generation : 0, .foundAt = cpu.lastNowLoggedAt};
}

std::optional<TimerTracker::Lateness> TimerTracker::takeLateness(CpuId cpu, ThreadId thread)
{
    const Armed armed = std::exchange(m_threads[thread], {});
    // A timer ends one sleep, and its exit may not be recorded.
    const Expiring expiring = std::exchange(m_cpus[cpu].current, {});
    if (armed.generation != m_generation || expiring.generation != m_generation)
        return std::nullopt;

    const bool showsPointers = armed.timer.pointer != 0 && expiring.edge.pointer != 0;
    if (showsPointers && armed.timer.pointer != expiring.edge.pointer)
        return std::nullopt;

    // A timer with slack may fire before its deadline.
    const Nanos pastDeadline = saturate(Wide(expiring.edge.now) - armed.timer.expires);
    return Lateness{std::max<Nanos>(0, pastDeadline), expiring.foundAt};
}

} // namespace tickscope::kernel
