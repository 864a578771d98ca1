#include "trackers/system/interrupttracker.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tickscope::kernel {

constexpr ProblemKind unmatchedEntry{"unmatched-irq-entry"};
constexpr ProblemKind unmatchedExit{"unmatched-irq-exit"};

std::size_t InterruptTracker::findOpen(const CpuState& state, const IrqEdge& edge)
{
    std::size_t count = state.open.size();
    while (count > 0 && (state.open[count - 1].number != edge.number || state.open[count - 1].source != edge.source))
        --count;
    return count;
}

void InterruptTracker::enter(const Event& event, const IrqEdge& edge)
{
    // No CPU nests this deep: such a stack means that exits were not recorded.
    constexpr std::size_t deepest = 64;
    const CpuId cpu = event.context.cpu;
    CpuState& state = m_cpus[cpu];
    if (const std::size_t count = findOpen(state, edge); count > 0 || state.open.size() == deepest)
        unwind(cpu, count > 0 ? count - 1 : 0);
    const Kind kind = edge.source == IrqSource::Softirq ? Kind::Softirq : Kind::Irq;
    open(cpu, edge.source, edge.number, {event.time, std::nullopt, m_records.activityOf(kind, edge.row), event.line});
}

[[gnu::always_inline]] inline void InterruptTracker::open(CpuId cpu, IrqSource source, std::uint32_t number,
                                                          const Entry& entry)
{
    CpuState& state = m_cpus[cpu];
    // Field by field: a temporary that is written in parts and copied whole stalls the processor.
    Open& opened = state.open.emplace_back();
    opened.source = source;
    opened.number = number;
    opened.entry = state.held.size();
    Entry& held = state.held.emplace_back();
    held.start = entry.start;
    held.activity = entry.activity;
    held.line = entry.line;
    held.isPiece = entry.isPiece;
}

ActivityId InterruptTracker::exit(const Event& event, const IrqEdge& edge)
{
    const CpuId cpu = event.context.cpu;
    CpuState& state = m_cpus[cpu];
    const std::size_t count = findOpen(state, edge);
    if (count == 0) {
        m_records.trace().problems().note(unmatchedExit, event.line,
                                          "an interrupt's exit has no entry, and was ignored", event.time);
        return none;
    }

    Entry& entry = state.held[state.open[count - 1].entry];
    entry.end = event.time;
    const ActivityId activity = entry.activity;
    unwind(cpu, count - 1);
    return activity;
}

void InterruptTracker::flush(CpuId cpu)
{
    for (const Open& open : m_cpus[cpu].open)
        m_cpus[cpu].held[open.entry].isCutOff = true;
    unwind(cpu, 0);
    for (const auto& [pid, softirq] : std::exchange(m_cpus[cpu].paused, {}))
        leaveUnmatched(cpu, softirq);
}

void InterruptTracker::pauseAndResume(const Event& event, const Switch& change)
{
    const CpuId cpu = event.context.cpu;
    CpuState& state = m_cpus[cpu];
    // The idle task is never preempted, so a softirq that it leaves open has only lost its exit.
    auto softirq = change.prevPid != 0 ? pause(cpu, event.time) : std::nullopt;
    unwind(cpu, 0);
    if (softirq) {
        if (const auto earlier = state.paused.extract(change.prevPid))
            leaveUnmatched(cpu, earlier.mapped());
        state.paused.emplace(change.prevPid, std::move(*softirq));
    }

    if (auto next = state.paused.extract(change.nextPid)) {
        const Preemptible& resumed = state.resumed.emplace(std::move(next.mapped()));
        open(cpu, IrqSource::Softirq, resumed.number, {event.time, std::nullopt, resumed.activity, resumed.line, true});
    }
}

/// Takes the innermost open softirq out of the CPU's entries.
std::optional<InterruptTracker::Preemptible> InterruptTracker::pause(CpuId cpu, Nanos time)
{
    CpuState& state = m_cpus[cpu];
    const auto open = std::ranges::find(state.open.rbegin(), state.open.rend(), IrqSource::Softirq, &Open::source);
    if (open == state.open.rend())
        return std::nullopt;

    const auto entry = state.held.begin() + std::ptrdiff_t(open->entry);
    Preemptible softirq{open->number, entry->activity, entry->line};
    if (entry->isPiece)
        softirq = *std::exchange(state.resumed, std::nullopt);
    softirq.pieces.push_back({entry->start, time});
    state.held.erase(entry);
    return softirq;
}

void InterruptTracker::settleResumed(CpuId cpu, const Entry& lastPiece)
{
    CpuState& state = m_cpus[cpu];
    Preemptible softirq = *std::exchange(state.resumed, std::nullopt);
    if (!lastPiece.end) {
        leaveUnmatched(cpu, softirq);
        return;
    }

    softirq.pieces.push_back({lastPiece.start, *lastPiece.end});
    Interrupt whole{{{softirq.pieces.front().begin, *lastPiece.end}, softirq.activity, cpu}};
    for (const TimeRange piece : softirq.pieces) {
        whole.duration += piece.length();
        state.pieces.push_back({{piece.begin, piece.end}, softirq.activity, cpu});
    }
    m_records.activity(softirq.activity).preempted.push_back(whole);
}

void InterruptTracker::leaveUnmatched(CpuId cpu, const Preemptible& softirq)
{
    leaveUnmatched(cpu, softirq.activity, softirq.pieces.front().begin, softirq.line);
}

void InterruptTracker::leaveUnmatched(CpuId cpu, ActivityId activity, Nanos start, std::uint32_t line)
{
    TraceBuilder& trace = m_records.trace();
    m_records.addTick(activity, start, cpu);
    trace.problems().note(
        unmatchedEntry, line,
        fmt::format("{} has no exit, and takes no time", trace.names()[m_records.activity(activity).name]), start);
}

bool InterruptTracker::addPreempted()
{
    bool hasAny = false;
    for (std::size_t cpu = 0; cpu < m_cpus.size(); ++cpu) {
        if (m_cpus[cpu].pieces.empty())
            continue;
        addPieces(CpuId(cpu));
        hasAny = true;
    }
    for (Activity& activity : m_records.records().activities)
        std::ranges::stable_sort(activity.preempted, {}, [](const Interrupt& whole) { return whole.span.start; });
    return hasAny;
}

/// The interrupts within a piece are in the CPU's track already, as though nothing had been beneath them.
void InterruptTracker::addPieces(CpuId cpu)
{
    TraceBuilder& trace = m_records.trace();
    Track<ActivitySpan>& innermost = m_records.cpu(cpu).interrupts;
    std::vector<ActivitySpan>& pieces = m_cpus[cpu].pieces;
    std::ranges::stable_sort(pieces, {}, &Interval::start);

    std::map<ActivityId, Activity::Lane> lanes;
    std::vector<ActivitySpan> ownTimes;
    for (const ActivitySpan& piece : pieces) {
        Activity::Lane& lane = lanes[piece.activity];
        if (!lane.spans.exists())
            lane = {trace.addTrack<ActivitySpan>(), trace.addTrack<ActivitySpan>(), true};
        lane.spans.append(piece);

        Nanos ownFrom = piece.start;
        for (const ActivitySpan& nested : innermost.beginningIn(piece.range())) {
            if (nested.end > piece.end)
                break;
            lane.interrupted.append(nested);
            if (nested.start > ownFrom)
                ownTimes.push_back({{ownFrom, nested.start}, piece.activity, cpu});
            ownFrom = nested.end;
        }
        if (piece.end > ownFrom)
            ownTimes.push_back({{ownFrom, piece.end}, piece.activity, cpu});
    }

    for (const ActivitySpan& own : ownTimes)
        innermost.append(own);
    innermost.repairOrder();
    for (auto& [activity, lane] : lanes)
        m_records.activity(activity).lanes.push_back(std::move(lane));
}

ActivityId InterruptTracker::innermost(CpuId cpu)
{
    const CpuState& state = m_cpus[cpu];
    return state.open.empty() ? none : state.held[state.open.back().entry].activity;
}

void InterruptTracker::unwind(CpuId cpu, std::size_t depth)
{
    m_cpus[cpu].open.resize(depth);
    if (depth == 0)
        commit(cpu);
}

void InterruptTracker::commit(CpuId cpu)
{
    Track<ActivitySpan>& innermost = m_records.cpu(cpu).interrupts;
    Nanos ownFrom = 0;
    const auto endOwnTime = [&](Nanos time) {
        if (time > ownFrom || m_nest.back().duration() == 0)
            innermost.append({{ownFrom, time}, m_nest.back().activity, cpu});
        ownFrom = time;
    };
    const auto closeUntil = [&](Nanos time) {
        for (; !m_nest.empty() && m_nest.back().end <= time; m_nest.pop_back())
            endOwnTime(m_nest.back().end);
    };

    for (const Entry& entry : m_cpus[cpu].held) {
        if (entry.isPiece) [[unlikely]] {
            settleResumed(cpu, entry);
            continue;
        }
        if (!entry.end) {
            leaveUnmatched(cpu, entry.activity, entry.start, entry.line);
            if (!entry.isCutOff)
                m_records.trace().problems().addLoss(
                    Loss::ofExit(unmatchedEntry, entry.start, entry.line, Loss::Of::Interrupts));
            continue;
        }
        const ActivitySpan span{{entry.start, *entry.end}, entry.activity, cpu};
        closeUntil(span.start);
        if (!m_nest.empty()) {
            endOwnTime(span.start);
            Activity::Lane& beneath = laneOf(cpu, m_nest.back().activity);
            m_records.trace().addIfMissing(beneath.interrupted).append(span);
        }
        ownFrom = span.start;
        laneOf(cpu, entry.activity).spans.append(span);
        m_nest.push_back(span);
    }
    closeUntil(std::numeric_limits<Nanos>::max());
    m_cpus[cpu].held.clear();
}

Activity::Lane& InterruptTracker::laneOf(CpuId cpu, ActivityId activity)
{
    auto& recentLanes = m_cpus[cpu].recentLanes;
    RecentLane& recent = recentLanes[activity % recentLanes.size()];
    if (recent.activity != activity) {
        Activity::Lane*& lane = m_lanes[{activity, cpu}];
        if (!lane)
            lane = &m_records.activity(activity).lanes.emplace_back(
                Activity::Lane{m_records.trace().addTrack<ActivitySpan>()});
        recent = {activity, lane};
    }
    return *recent.lane;
}

} // namespace tickscope::kernel
