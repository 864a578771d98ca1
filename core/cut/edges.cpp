#include "cut/edges.h"

#include "analysis/kernel/common.h"
#include "base/text.h"
#include "cut/openspans.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace tickscope {

using namespace kernel;

namespace {

/// The span that covers an instant, which is a nanosecond just outside the cut.
template <typename Item>
std::optional<Item> covering(const Track<Item>& track, TimeRange instant)
{
    return track.touching(instant).findIf([&](const Item& item) { return instant.overlap(item.range()) > 0; });
}

/// The machine at one end of the cut.
class CutEdge {
public:
    CutEdge(const Trace& trace, Nanos time, TimeRange instant, FtraceWriter& writer)
        : m_records(kernelRecords(trace))
        , m_time(time)
        , m_instant(instant)
        , m_writer(writer)
        , m_anchor(findAnchor())
    {
    }

    bool knowsWhoRuns(const Cpu& cpu) const
    {
        const bool isDown = covering(cpu.power.offline, m_instant) || covering(cpu.power.suspended, m_instant);
        return cpu.hasSwitches() && !isDown && !covering(cpu.unknownRuns, m_instant) && !covering(cpu.gaps, m_instant);
    }

    SwitchedTask taskOn(const Cpu& cpu) const
    {
        const auto run = covering(cpu.runs, m_instant);
        return run ? SwitchedTask{&m_records.threads[run->thread], run->priority} : SwitchedTask{};
    }

    CpuId anchorCpu() const { return m_anchor.id; }

    void log(std::string text) const
    {
        const Thread* running = taskOn(m_anchor).thread;
        m_writer.write(m_time, {m_anchor.id, running ? running->pid : 0, std::move(text)});
    }

    /// Gives a thread that has no CPU a turn of no length on one, from which it leaves in that state.
    void giveTurn(const Thread& thread, char state, std::optional<CpuId> wanted)
    {
        const auto cpu = wanted ? m_records.cpus.find(*wanted) : m_records.cpus.end();
        const bool isUsable = cpu != m_records.cpus.end() && knowsWhoRuns(cpu->second);
        if (m_turns.try_emplace(&thread, Turn{isUsable ? *wanted : m_anchor.id, state}).second)
            m_order.push_back(&thread);
    }

    /// Only a thread that runs can log an event, so one that does not gets a turn for it.
    void addLines(const std::vector<KernelLine>& lines)
    {
        for (KernelLine line : lines) {
            const Thread* thread = line.pid == 0 ? nullptr : m_records.threadWithPid(line.pid, m_time);
            const auto run = thread ? covering(thread->runs, m_instant) : std::nullopt;
            const Cpu& own = m_records.cpus.at(line.cpu);
            if (run) {
                line.cpu = run->cpu;
            } else if (thread && knowsWhoRuns(own)) {
                giveTurn(*thread, taskstate::asleep, line.cpu);
                line.cpu = m_turns.at(thread).cpu;
                m_turns.at(thread).lines.push_back(std::move(line));
                continue;
            } else if (const Thread* running = taskOn(own).thread) {
                line.pid = running->pid;
            }
            m_linesOfRunning.push_back(std::move(line));
        }
    }

    void writeLinesOfRunning() const
    {
        for (const KernelLine& line : m_linesOfRunning)
            m_writer.write(m_time, line);
    }

    bool hasTurnsOn(const Cpu& cpu) const
    {
        return std::ranges::any_of(m_turns, [&](const auto& turn) { return turn.second.cpu == cpu.id; });
    }

    /// Switches from `first` through the CPU's turns to `last`.
    void writeSwitches(const Cpu& cpu, SwitchedTask first, SwitchedTask last) const
    {
        SwitchedTask previous = first;
        char state = taskstate::runnable;
        for (const Thread* thread : m_order) {
            const Turn& turn = m_turns.at(thread);
            if (turn.cpu != cpu.id)
                continue;

            const SwitchedTask next{thread, priorityOf(*thread)};
            m_writer.writeSwitch(m_time, cpu.id, previous, state, next);
            for (const KernelLine& line : turn.lines)
                m_writer.write(m_time, line);
            previous = next;
            state = turn.state;
        }
        m_writer.writeSwitch(m_time, cpu.id, previous, state, last);
    }

private:
    struct Turn {
        CpuId cpu;
        char state;
        std::vector<KernelLine> lines;
    };

    /// Where events are logged that belong to no CPU. An event would bring an offline one back.
    const Cpu& findAnchor() const
    {
        const auto fitness = [this](const auto& entry) {
            const Cpu& cpu = entry.second;
            return std::tuple(knowsWhoRuns(cpu), !covering(cpu.power.offline, m_instant),
                              !covering(cpu.gaps, m_instant), cpu.hasEvents);
        };
        return std::ranges::max_element(m_records.cpus, {}, fitness)->second;
    }

    /// That of its nearest run.
    int priorityOf(const Thread& thread) const
    {
        const auto next = thread.runs.seek(m_time);
        if (next.atEnd())
            return next.atStart() ? unknownPriority : (*next.previous()).priority;
        return (*next).priority;
    }

    const Records& m_records;
    Nanos m_time;
    TimeRange m_instant;
    FtraceWriter& m_writer;
    const Cpu& m_anchor;
    std::map<const Thread*, Turn> m_turns;
    std::vector<const Thread*> m_order;
    std::vector<KernelLine> m_linesOfRunning;
};

bool hasEventType(const Trace& trace, std::string_view type)
{
    return std::ranges::any_of(trace.events.typeNames(), [&](NameId name) { return trace.names[name] == type; });
}

/// The old power_* events are ignored in a trace that has the new, so a cut keeps to whichever the original had.
std::string idleEvent(const Trace& trace, CpuId cpu, std::int32_t state)
{
    if (hasEventType(trace, "cpu_idle"))
        return fmt::format("cpu_idle: state={} cpu_id={}", std::uint32_t(state), cpu);
    if (state == activeState)
        return fmt::format("power_end: cpu_id={}", cpu);
    return fmt::format("power_start: type=1 state={} cpu_id={}", state, cpu);
}

std::string frequencyEvent(const Trace& trace, CpuId cpu, double kilohertz)
{
    if (hasEventType(trace, "power_frequency") && !hasEventType(trace, "cpu_frequency"))
        return fmt::format("power_frequency: type=2 state={} cpu_id={}", std::uint32_t(kilohertz), cpu);
    return fmt::format("cpu_frequency: state={} cpu_id={}", std::uint32_t(kilohertz), cpu);
}

void writePower(const Trace& trace, const CutEdge& edge, const Cpu& cpu, TimeRange instant)
{
    if (const auto step = cpu.power.frequency ? cpu.power.frequency->at(instant.begin) : std::nullopt)
        edge.log(frequencyEvent(trace, cpu.id, step->value));
    for (const auto& [state, stays] : cpu.power.states) {
        if (covering(stays, instant))
            edge.log(idleEvent(trace, cpu.id, state));
    }

    // A CPU is in the table of C-states only if it has an idle event, and it went down from being active.
    const bool isOffline = covering(cpu.power.offline, instant).has_value();
    if (!cpu.power.states.empty() && (isOffline || covering(cpu.power.suspended, instant)))
        edge.log(idleEvent(trace, cpu.id, activeState));
    if (isOffline) {
        edge.log(fmt::format("suspend_resume: CPU_OFF[{}] begin", cpu.id));
        edge.log(fmt::format("suspend_resume: CPU_OFF[{}] end", cpu.id));
    }
}

/// A switch out, and not a wakeup, begins a wait here: that would be a latency shorter than the real one.
void addWaiting(CutEdge& edge, const Records& records, TimeRange instant)
{
    for (const Thread& thread : records.threads) {
        if (const auto wait = covering(thread.waits, instant))
            edge.giveTurn(thread, taskstate::runnable, wait->cpu ? wait->cpu : thread.lastQueue);
        else if (covering(thread.blocked, instant))
            edge.giveTurn(thread, taskstate::blocked, std::nullopt);
    }
}

/// A thread can be woken while it is still on its way to sleep, and its wait then begins as it leaves the CPU.
void writeEarlyWakeup(const Trace& trace, const CutEdge& edge, const Cpu& cpu, TimeRange instant)
{
    const auto run = covering(cpu.runs, instant);
    if (!run)
        return;

    const Thread& thread = kernelRecords(trace).threads[run->thread];
    const auto waits = thread.waits.beginningIn({run->end, run->end});
    constexpr Nanos earliestWaking = 1'000'000;
    if (!waits.empty() && waits.front().wakeup && run->end - instant.end <= earliestWaking)
        edge.log(fmt::format("sched_waking: comm={} pid={} prio={} target_cpu={:03}",
                             oneLineOf(std::string(trace.names[thread.name])), thread.pid, run->priority, cpu.id));
}

/// The threads whose last wait in the range was disproved by what came after it.
std::set<const Thread*> findDisprovedWaiters(const Records& records, TimeRange range, TimeRange instant)
{
    std::map<const Thread*, Nanos> runnableSince;
    for (const Wakeup& wakeup : records.wakeupsIn(range)) {
        if (wakeup.outcome == Wakeup::Outcome::Discarded)
            runnableSince[&records.threads[wakeup.thread]] = wakeup.time;
    }

    std::set<const Thread*> waiters;
    for (const Thread& thread : records.threads) {
        const auto runs = thread.runs.touching(range);
        Departure last{range.begin - 1};
        if (!runs.empty())
            last = {runs.back().end, runs.back().endState};
        const std::size_t strays =
            thread.strayDepartures.partitionPoint([&](const Departure& stray) { return stray.time <= range.end; });
        if (strays > 0 && thread.strayDepartures[strays - 1].time > last.time)
            last = thread.strayDepartures[strays - 1];

        const auto woken = runnableSince.find(&thread);
        const bool seemsRunnable =
            last.state == taskstate::runnable || (woken != runnableSince.end() && woken->second >= last.time);
        if (seemsRunnable && last.time <= range.end && !covering(thread.waits, instant))
            waiters.insert(&thread);
    }
    return waiters;
}

} // namespace

void writeStateAtStart(const Trace& trace, Nanos time, FtraceWriter& writer)
{
    const Records& records = kernelRecords(trace);
    const TimeRange instant{time - 1, time};
    if (time <= trace.range.begin)
        return;

    CutEdge edge(trace, time, instant, writer);
    addWaiting(edge, records, instant);
    edge.addLines(findBeginsOpenAt(trace, time));

    // Where the original has a lost run, idle gets the CPU. The same events then contradict that, and lose it again.
    for (const auto& [id, cpu] : records.cpus) {
        if (edge.knowsWhoRuns(cpu) || edge.hasTurnsOn(cpu) || covering(cpu.lostRuns, instant))
            edge.writeSwitches(cpu, {}, edge.taskOn(cpu));
    }
    for (const auto& [id, cpu] : records.cpus) {
        writeEarlyWakeup(trace, edge, cpu, instant);
        writePower(trace, edge, cpu, instant);
    }
    edge.writeLinesOfRunning();
    for (const KernelLine& line : findCounterValuesAt(trace, time))
        edge.log(line.text);
    edge.log("tickscope_cut: edge=start");
}

void writeStateAtEnd(const Trace& trace, TimeRange range, FtraceWriter& writer)
{
    const Records& records = kernelRecords(trace);
    const TimeRange instant{range.end, range.end + 1};
    if (range.end >= trace.range.end)
        return;

    CutEdge edge(trace, range.end, instant, writer);
    edge.log("tickscope_cut: edge=end");
    for (const Thread& thread : records.threads) {
        const bool appears =
            writer.threads().contains(&thread) || thread.runs.cutsInto(range) || thread.waits.cutsInto(range);
        if (appears && !thread.formerNames.empty())
            edge.log(fmt::format("task_rename: pid={0} oldcomm={1} newcomm={1}", thread.pid,
                                 oneLineOf(std::string(trace.names[thread.name]))));
    }

    edge.addLines(findEndsOpenAt(trace, range.end));
    edge.writeLinesOfRunning();
    const std::set<const Thread*> disproved = findDisprovedWaiters(records, range, instant);
    for (const auto& [id, cpu] : records.cpus) {
        // A run with no switch before it counts only once a switch ends it.
        const auto run = covering(cpu.runs, instant);
        const bool needsProof =
            run && cpu.switches.between(run->start, run->start).empty() && run->start >= range.begin;
        const bool hostsDisproof = !disproved.empty() && id == edge.anchorCpu();
        if (needsProof || hostsDisproof || edge.hasTurnsOn(cpu) || covering(cpu.lostRuns, instant))
            edge.writeSwitches(cpu, edge.taskOn(cpu), {});
    }

    // A switch out of a thread that seemed to wait shows that it did not, as something did in the original.
    for (const Thread& thread : records.threads) {
        if (disproved.contains(&thread))
            writer.writeSwitch(range.end, edge.anchorCpu(), {&thread, unknownPriority}, taskstate::asleep, {});
    }
}

} // namespace tickscope
