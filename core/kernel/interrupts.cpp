#include "kernel/interrupts.h"

#include <fmt/format.h>

namespace tickscope::kernel {

std::size_t Interrupts::findOpen(const CpuState& state, const IrqEdge& edge)
{
    std::size_t count = state.open.size();
    while (count > 0 && (state.open[count - 1].number != edge.number || state.open[count - 1].source != edge.source))
        --count;
    return count;
}

void Interrupts::enter(const Event& event, const IrqEdge& edge)
{
    // No CPU nests this deep: such a stack means that exits were not recorded.
    constexpr std::size_t deepest = 64;
    const CpuId cpu = event.context.cpu;
    CpuState& state = m_cpus[cpu];
    if (const std::size_t count = findOpen(state, edge); count > 0 || state.open.size() == deepest)
        unwind(cpu, count > 0 ? count - 1 : 0);
    const Kind kind = edge.source == IrqSource::Softirq ? Kind::Softirq : Kind::Irq;
    // Field by field: a temporary that is written in parts and copied whole stalls the processor.
    Open& open = state.open.emplace_back();
    open.source = edge.source;
    open.number = edge.number;
    open.entry = state.held.size();
    Entry& entry = state.held.emplace_back();
    entry.start = event.time;
    entry.activity = m_directory.activityOf(kind, edge.row);
    entry.line = event.line;
}

void Interrupts::exit(const Event& event, const IrqEdge& edge)
{
    const CpuId cpu = event.context.cpu;
    CpuState& state = m_cpus[cpu];
    const std::size_t count = findOpen(state, edge);
    if (count == 0) {
        m_directory.trace().problems.note("unmatched-irq-exit", event.line,
                                          "an interrupt's exit has no entry, and was ignored", event.time);
        return;
    }
    state.held[state.open[count - 1].entry].end = event.time;
    unwind(cpu, count - 1);
}

ActivityId Interrupts::innermost(CpuId cpu)
{
    const CpuState& state = m_cpus[cpu];
    return state.open.empty() ? none : state.held[state.open.back().entry].activity;
}

void Interrupts::unwind(CpuId cpu, std::size_t depth)
{
    m_cpus[cpu].open.resize(depth);
    if (depth == 0)
        commit(cpu);
}

void Interrupts::commit(CpuId cpu)
{
    SpanTrack& innermost = *m_directory.cpu(cpu).interrupts;
    Nanos ownFrom = 0;
    const auto endOwnTime = [&](Nanos time) {
        if (time > ownFrom || m_nest.back().duration() == 0)
            innermost.append({ownFrom, time, m_nest.back().value, cpu});
        ownFrom = time;
    };
    const auto closeUntil = [&](Nanos time) {
        for (; !m_nest.empty() && m_nest.back().end <= time; m_nest.pop_back())
            endOwnTime(m_nest.back().end);
    };

    for (const Entry& entry : m_cpus[cpu].held) {
        if (!entry.end) {
            Trace& trace = m_directory.trace();
            m_directory.addTick(entry.activity, entry.start, cpu);
            trace.problems.note("unmatched-irq-entry", entry.line,
                                fmt::format("{} has no exit, and takes no time",
                                            trace.names[m_directory.activity(entry.activity).name]),
                                entry.start);
            continue;
        }
        const Span span{entry.start, *entry.end, entry.activity, cpu};
        closeUntil(span.start);
        if (!m_nest.empty()) {
            endOwnTime(span.start);
            Activity::Lane& beneath = laneOf(cpu, m_nest.back().value);
            if (!beneath.interrupted)
                beneath.interrupted = &m_directory.trace().addSpans();
            beneath.interrupted->append(span);
        }
        ownFrom = span.start;
        laneOf(cpu, entry.activity).spans->append(span);
        m_nest.push_back(span);
    }
    closeUntil(std::numeric_limits<Nanos>::max());
    m_cpus[cpu].held.clear();
}

Activity::Lane& Interrupts::laneOf(CpuId cpu, ActivityId activity)
{
    auto& recentLanes = m_cpus[cpu].recentLanes;
    RecentLane& recent = recentLanes[activity % recentLanes.size()];
    if (recent.activity != activity) {
        Activity::Lane*& lane = m_lanes[{activity, cpu}];
        if (!lane)
            lane = &m_directory.activity(activity).lanes.emplace_back(Activity::Lane{&m_directory.trace().addSpans()});
        recent = {activity, lane};
    }
    return *recent.lane;
}

} // namespace tickscope::kernel
