#include "trackers/system/interrupttracker.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tickscope::kernel {

constexpr ProblemKind unmatchedExit{"unmatched-irq-exit"};

inline std::optional<std::size_t> InterruptTracker::depthOf(const CpuState& state, const IrqEdge& edge)
{
    for (std::size_t count = state.open.size(); count > 0; --count) {
        const Open& open = state.open[count - 1];
        if (open.number == edge.number && open.source == edge.source)
            return count - 1;
    }
    return std::nullopt;
}

void InterruptTracker::enter(const Event& event, const IrqEdge& edge)
{
    // No CPU nests this deep: such a stack means that exits were not recorded.
    constexpr std::size_t deepest = 64;
    const CpuId cpu = event.context.cpu;
    CpuState& state = m_cpus[cpu];
    // An interrupt does not nest within itself, so one that is still open has lost its exit.
    const auto depth = edge.source != IrqSource::Unnumbered ? depthOf(state, edge) : std::nullopt;
    if (depth)
        unwind(cpu, *depth);
    else if (state.open.size() == deepest)
        unwind(cpu, 0);

    const Kind kind = edge.source == IrqSource::Softirq ? Kind::Softirq : Kind::Irq;
    const ActivityId activity = m_builder.activityOf(kind, edge.row, edge.purpose);
    open(cpu, edge.source, edge.number, {.start = event.time, .activity = activity, .line = event.line});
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
    const auto depth = depthOf(state, edge);
    if (!depth) {
        m_builder.trace().problems().note(unmatchedExit, event.line,
                                          "an interrupt's exit has no entry, and was ignored", event.time);
        return none;
    }

    Entry& entry = state.held[state.open[*depth].entry];
    entry.end = event.time;
    const ActivityId activity = entry.activity;
    unwind(cpu, *depth);
    return activity;
}

void InterruptTracker::exitInnermost(const Event& event)
{
    const std::vector<Open>& open = m_cpus[event.context.cpu].open;
    exit(event, open.empty() ? IrqEdge{} : IrqEdge{open.back().source, Edge::End, open.back().number});
}

void InterruptTracker::flush(CpuId cpu)
{
    for (const Open& open : m_cpus[cpu].open)
        m_cpus[cpu].held[open.entry].isCutOff = true;
    unwind(cpu, 0);

    for (const auto& [pid, softirq] : m_cpus[cpu].paused)
        leaveUnmatched(cpu, softirq);
    m_cpus[cpu].paused.clear();
}

void InterruptTracker::pauseAndResume(const Event& event, const Switch& change)
{
    const CpuId cpu = event.context.cpu;
    CpuState& state = m_cpus[cpu];
    // The idle task is never preempted, so a softirq that it leaves open has only lost its exit.
    std::optional<Preemptible> softirq;
    if (change.prevPid != 0)
        softirq = pause(cpu, event.time);
    unwind(cpu, 0);
    if (softirq) {
        if (const auto earlier = state.paused.extract(change.prevPid))
            leaveUnmatched(cpu, earlier.mapped());
        state.paused.emplace(change.prevPid, std::move(*softirq));
    }

    if (auto next = state.paused.extract(change.nextPid)) {
        const Preemptible& resumed = state.resumed.emplace(std::move(next.mapped()));
        const Entry piece{.start = event.time, .activity = resumed.activity, .line = resumed.line, .isPiece = true};
        open(cpu, IrqSource::Softirq, resumed.number, piece);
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
    m_builder.activity(softirq.activity).preempted.push_back(whole);
}

void InterruptTracker::leaveUnmatched(CpuId cpu, const Preemptible& softirq)
{
    leaveUnmatched(cpu, softirq.activity, softirq.pieces.front().begin, softirq.line);
}

void InterruptTracker::leaveUnmatched(CpuId cpu, ActivityId activity, Nanos start, std::uint32_t line)
{
    TraceBuilder& trace = m_builder.trace();
    m_builder.addTick(activity, start, cpu);
    const std::string_view name = trace.names()[m_builder.activity(activity).name];
    const std::string message = fmt::format("{} has no exit, and takes no time", name);
    trace.problems().note(unmatchedIrqEntry, line, message, start);
}

/// Unless the entry was cut off, the trace went on without its exit, which proves that the exit was lost.
void InterruptTracker::noteMissingExit(CpuId cpu, const Entry& entry)
{
    leaveUnmatched(cpu, entry.activity, entry.start, entry.line);
    if (entry.isCutOff)
        return;
    const Loss loss = Loss::ofExit(unmatchedIrqEntry, entry.start, entry.line, Loss::Of::Interrupts);
    m_builder.trace().problems().addLoss(loss);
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
    for (Activity& activity : m_builder.records().activities)
        std::ranges::stable_sort(activity.preempted, {}, [](const Interrupt& whole) { return whole.span.start; });
    return hasAny;
}

/// The interrupts within a piece are in the CPU's track already, as though nothing had been beneath them.
void InterruptTracker::addPieces(CpuId cpu)
{
    TraceBuilder& trace = m_builder.trace();
    Track<ActivitySpan>& innermost = m_builder.cpu(cpu).interrupts;
    std::vector<ActivitySpan>& pieces = m_cpus[cpu].pieces;
    std::ranges::stable_sort(pieces, {}, &Interval::start);

    std::map<ActivityId, Activity::Lane> lanes;
    std::vector<ActivitySpan> ownTimes;
    for (const ActivitySpan& piece : pieces) {
        Activity::Lane& lane = lanes[piece.activity];
        if (!lane.spans.exists())
            lane = {.spans = trace.addTrack<ActivitySpan>(),
                    .interrupted = trace.addTrack<ActivitySpan>(),
                    .holdsPieces = true};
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
        m_builder.activity(activity).lanes.push_back(std::move(lane));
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

/// Moves the held entries into the tracks. Each moment is the own time of the innermost interrupt that was matched.
void InterruptTracker::commit(CpuId cpu)
{
    Track<ActivitySpan>& innermost = m_builder.cpu(cpu).interrupts;
    Nanos ownFrom = 0;
    const auto endOwnTime = [&](Nanos time) {
        // An interrupt of no length still gets a span.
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
            noteMissingExit(cpu, entry);
            continue;
        }
        const ActivitySpan span{{entry.start, *entry.end}, entry.activity, cpu};
        closeUntil(span.start);
        if (!m_nest.empty()) {
            endOwnTime(span.start);
            Activity::Lane& beneath = innermostLane(cpu);
            m_builder.trace().addIfMissing(beneath.interrupted).append(span);
        }
        ownFrom = span.start;
        m_nest.push_back(span);
        innermostLane(cpu).spans.append(span);
    }
    closeUntil(std::numeric_limits<Nanos>::max());
    m_cpus[cpu].held.clear();
}

/// The lane for the last span of the nest. An interrupt that nests in itself has a further lane for each level.
Activity::Lane& InterruptTracker::innermostLane(CpuId cpu)
{
    const ActivityId activity = m_nest.back().activity;
    const auto level = std::count_if(m_nest.begin(), m_nest.end() - 1,
                                     [activity](const ActivitySpan& outer) { return outer.activity == activity; });
    if (level > 0) [[unlikely]]
        return laneOf({activity, cpu, level});

    auto& recentLanes = m_cpus[cpu].recentLanes;
    RecentLane& recent = recentLanes[activity % recentLanes.size()];
    if (recent.activity != activity)
        recent = {activity, &laneOf({activity, cpu, 0})};
    return *recent.lane;
}

Activity::Lane& InterruptTracker::laneOf(const LaneKey& key)
{
    Activity::Lane*& lane = m_lanes[key];
    if (!lane) {
        lane = &m_builder.activity(key.activity).lanes.emplace_back();
        lane->spans = m_builder.trace().addTrack<ActivitySpan>();
    }
    return *lane;
}

} // namespace tickscope::kernel
