#include "trackers/system/kernelbuilder.h"

#include "base/errors.h"
#include "base/limits.h"
#include "trackers/system/calltracker.h"
#include "trackers/system/downtimetracker.h"
#include "trackers/system/interrupttracker.h"
#include "trackers/system/powertracker.h"
#include "trackers/system/rows.h"
#include "trackers/system/timertracker.h"
#include "trackers/system/waittracker.h"

#include <fmt/format.h>

#include <bit>
#include <optional>
#include <tuple>
#include <utility>
#include <variant>

namespace tickscope::kernel {

/// Hands each event to the tracker of its subsystem.
class Builder::Trackers {
public:
    explicit Trackers(Trace& trace)
        : m_trace(trace)
        , m_directory(trace)
    {
    }

    Records& records() { return m_directory.records(); }

    void addFirstPart(std::span<const Event> events)
    {
        if (m_trace.events.size() + events.size() > limits::events)
            throw FileError(fmt::format("more events than the limit of {}", limits::events));
        for (const Event& event : events) {
            m_trace.events.append(event.time, event.place);
            followPower(event);
        }
    }

    void addRest(std::span<const Event> events)
    {
        for (const Event& event : events) {
            const CpuId cpu = event.context.cpu;
            m_firstEvent = m_firstEvent.value_or(event.time);
            if (event.context.followsGap) [[unlikely]]
                addGap(cpu, event.time);
            if (!m_cpus[cpu].lastEvent) [[unlikely]] {
                m_directory.cpu(cpu);
                m_lastCpuStart = event.time;
            }

            if (event.context.pid == runningTask) [[unlikely]] {
                Event named = event;
                named.context.pid = m_runs.pidOn(cpu).value_or(runningTask);
                dispatch(named);
            } else {
                takeAsWitness(event);
                dispatch(event);
            }

            const Downtime::Change change = m_downtime.follow(event);
            if (change.wentOffline) [[unlikely]]
                stopCpu(*change.wentOffline);
            if (change.suspendedSince) [[unlikely]]
                m_runs.leaveOut(cpu, {*change.suspendedSince, event.time});
            m_cpus[cpu].lastEvent = event.time;
        }
    }

    void addFinalGap(CpuId cpu)
    {
        stopPower(cpu);
        addGap(cpu, std::nullopt);
    }

    void describeTasks(std::span<const KnownTask> tasks)
    {
        for (const KnownTask& task : tasks)
            m_directory.describe(task);
    }

    void finish()
    {
        m_trace.events.finish();
        const std::size_t count = m_trace.events.size();
        const TimeRange range =
            count == 0 ? TimeRange{} : TimeRange{m_trace.events[0].time, m_trace.events[count - 1].time};
        Column<Span> gaps;
        for (const auto& [id, cpu] : records().cpus) {
            m_interrupts.flush(id);
            for (const Span& gap : cpu.gaps->spans())
                gaps.append(gap);
        }
        records().gaps = unite(std::move(gaps));
        locateOverrun();
        m_power.finish(range);
        m_scheduler.finish(range);
        if (m_interrupts.addPreempted())
            m_runs.recountInterruptions();
        m_activities.finish(range.end);
        m_calls.finish();
        m_trace.finish();
        m_power.sumIdleByFrequency();
        addRows(m_trace, records(), std::move(m_counters));
        m_trace.facts.push_back({"CPUs", records().namesCpus ? std::to_string(records().cpus.size()) : "not recorded"});
        m_trace.facts.push_back({"threads", std::to_string(records().threads.size())});
    }

private:
    struct CpuState {
        std::optional<Nanos> lastEvent;
        /// The irq whose exit was the last event, not counting its stack trace.
        ActivityId exitedIrq = none;
        Nanos exitedAt = 0;
    };

    void followPower(const Event& event)
    {
        const CpuId cpu = event.context.cpu;
        if (event.context.followsGap) [[unlikely]]
            stopPower(cpu);
        if (m_hasOfflineCpus && m_power.isOffline(cpu)) [[unlikely]]
            m_power.comeOnline(cpu, event.time);
        m_lastPowerEvents[cpu] = event.time;

        if (const auto* idle = std::get_if<IdleChange>(&event.payload))
            m_power.changeIdle(event, *idle);
        else if (const auto* frequency = std::get_if<FrequencyChange>(&event.payload)) [[unlikely]]
            m_power.changeFrequency(event, *frequency);

        const Downtime::Change change = m_powerDowntime.follow(event);
        if (change.wentOffline) [[unlikely]] {
            m_power.goOffline(*change.wentOffline, event.time);
            m_hasOfflineCpus = true;
        }
        if (change.suspendedSince) [[unlikely]]
            m_power.resume(cpu, {*change.suspendedSince, event.time});
    }

    /// Each CPU's buffer lost its oldest events, so the trace is whole only from where the last of them begins.
    void locateOverrun()
    {
        if (m_trace.problems.count(problem::bufferOverrun) > 0)
            m_trace.problems.addLoss({problem::bufferOverrun, TimeRange{-limits::nanos, m_lastCpuStart}});
    }

    /// For a gap, which begins at the CPU's last event.
    void stopPower(CpuId cpu)
    {
        m_power.forgetOffline(cpu);
        m_power.stopCpu(cpu, m_lastPowerEvents[cpu].value_or(m_trace.events.empty() ? 0 : m_trace.events[0].time));
    }

    /// Ends what was going on at the CPU's last event.
    void stopCpu(CpuId cpu)
    {
        const auto last = m_cpus[cpu].lastEvent;
        if (!last)
            return;
        m_cpus[cpu].exitedIrq = none;
        m_interrupts.flush(cpu);
        m_scheduler.stopCpu(cpu, *last);
    }

    /// `nextEvent` is unset if the CPU logs nothing more.
    void addGap(CpuId cpu, std::optional<Nanos> nextEvent)
    {
        const auto lastEvent = m_cpus[cpu].lastEvent;
        const auto traceEnd = [&] {
            return m_trace.events.empty() ? 0 : m_trace.events[m_trace.events.size() - 1].time;
        };
        const TimeRange gap{lastEvent.value_or(m_firstEvent.value_or(0)), nextEvent ? *nextEvent : traceEnd()};
        stopCpu(cpu);
        m_calls.addGap(cpu, gap);
        m_timers.forgetAll();
        m_directory.cpu(cpu).gaps->append({gap.begin, gap.end});
        m_trace.problems.addLoss(
            {problem::lostEvents, TimeRange{lastEvent.value_or(-limits::nanos), nextEvent.value_or(limits::nanos)}});
    }

    void takeAsWitness(const Event& event)
    {
        if (event.context.pid != 0)
            m_directory.noteTask(event.context);
        // A switch names its own witness.
        if (!std::holds_alternative<Switch>(event.payload))
            m_scheduler.witness(event);
    }

    Waker wakerOf(const Event& event)
    {
        // A threaded handler is woken just after its irq's exit.
        constexpr Nanos latestAfterExit = 100'000;
        const Context& context = event.context;
        const ActivityId innermost = m_interrupts.innermost(context.cpu);
        const bool isInIrq = innermost != none && m_directory.activity(innermost).kind == Kind::Irq;

        if (context.level == Level::HardIrq && !isInIrq) {
            const CpuState& cpu = m_cpus[context.cpu];
            if (cpu.exitedIrq != none && event.time - cpu.exitedAt <= latestAfterExit)
                return {Waker::Type::Interrupt, cpu.exitedIrq};
            return {Waker::Type::SomeIrq};
        }
        if (innermost != none)
            return {Waker::Type::Interrupt, innermost};
        if (context.level == Level::Softirq)
            return {Waker::Type::SomeSoftirq};
        if (context.pid == runningTask)
            return {Waker::Type::Unknown};
        if (context.pid == 0)
            return {Waker::Type::Idle};
        return {Waker::Type::Thread, m_directory.threadOf(context.pid)};
    }

    /// Tests for the commonest events first: that predicts better than the jump table of std::visit.
    void dispatch(const Event& event)
    {
        if (const auto* edge = std::get_if<IrqEdge>(&event.payload)) {
            handle(event, *edge);
            return;
        }
        if (const auto* wake = std::get_if<Wake>(&event.payload))
            handle(event, *wake);
        else if (const auto* change = std::get_if<Switch>(&event.payload))
            handle(event, *change);
        else if (!std::holds_alternative<IdleChange>(event.payload))
            std::visit([&](const auto& payload) { handle(event, payload); }, event.payload);
        if (!std::holds_alternative<Silent>(event.payload))
            m_cpus[event.context.cpu].exitedIrq = none;
    }

    void addTick(const Event& event, Kind kind, NameId row)
    {
        m_directory.addTick(m_directory.activityOf(kind, row), event.time, event.context.cpu);
    }

    void handle(const Event&, const Silent&) {}
    void handle(const Event&, const LostEvents&) {}
    void handle(const Event& event, const Tick& tick) { addTick(event, tick.kind, tick.row); }
    void handle(const Event& event, const NewTask& task) { m_scheduler.newTask(event.time, task.pid, task.name); }
    void handle(const Event& event, const HotplugStep& step) { addTick(event, Kind::Event, step.row); }
    void handle(const Event&, const IdleChange&) {}
    void handle(const Event&, const FrequencyChange&) {}
    void handle(const Event& event, const SpanEdge& edge) { m_activities.add(event, edge); }
    void handle(const Event& event, const TimerEdge& edge) { m_timers.expire(event, edge); }
    void handle(const Event& event, const MarkerCall& call) { m_calls.add(event, call); }
    void handle(const Event& event, const GraphCall& call) { m_calls.add(event, call); }

    void handle(const Event& event, const Malformed& malformed)
    {
        addTick(event, Kind::Event, malformed.row);
        m_trace.problems.noteLoss(
            {problem::malformedEvent, Loss::moment(event.time), event.line},
            fmt::format("the fields of {} cannot be read, so it is only a tick", m_trace.names[malformed.row]),
            event.time);
    }

    void handle(const Event& event, const Switch& change)
    {
        m_interrupts.switchTask(event, change);
        m_scheduler.switchTask(event, change);
        m_calls.switchTask(event, change);
    }

    void handle(const Event& event, const SuspendStep& step)
    {
        m_activities.add(event, {Kind::Power, Pairing::Queue, step.isStart, step.row, step.row});
    }

    void handle(const Event& event, const Exec& exec)
    {
        addTick(event, Kind::Event, exec.row);
        m_scheduler.exec(event, exec);
    }

    void handle(const Event& event, const Migration& migration)
    {
        addTick(event, Kind::Event, migration.row);
        m_scheduler.migrate(event.time, migration);
    }

    void handle(const Event& event, const Wake& wake)
    {
        Wakeup* wakeup = m_scheduler.wake(event, wake, wakerOf(event));
        if (!m_hasSleepTimers || wake.pid == 0)
            return;
        const auto lateness = m_timers.takeLateness(event.context.cpu, m_directory.threadOf(wake.pid));
        if (wakeup && lateness && m_trace.unit == TimeUnit::Nanoseconds) {
            wakeup->timerLateness = lateness->time;
            wakeup->expiryNanos = std::uint32_t(std::clamp<Nanos>(event.time - lateness->foundAt, 0, none));
        }
    }

    void handle(const Event& event, const Rename& rename)
    {
        const ThreadId thread = m_directory.threadOf(rename.pid < 0 ? event.context.pid : rename.pid);
        if (thread == none)
            return;
        // A thread can rename another, and without a pid only the old name tells. The name before the CPU column is
        // looked up when the trace is printed, so it may be the new one already.
        const bool isOfLogger = m_directory.isNamed(thread, rename.oldName)
                             || (!m_directory.hasTrueName(thread) && m_directory.isNamed(thread, rename.name));
        if (rename.pid >= 0 || isOfLogger)
            m_directory.name(thread, rename.name);
    }

    void handle(const Event& event, const PriorityChange& change)
    {
        addTick(event, Kind::Event, change.row);
        m_scheduler.changePriority(event.time, change);
    }

    void handle(const Event& event, const IrqEdge& edge)
    {
        CpuState& cpu = m_cpus[event.context.cpu];
        cpu.exitedIrq = none;
        if (edge.isEntry) {
            m_interrupts.enter(event, edge);
            return;
        }
        const ActivityId exited = m_interrupts.exit(event, edge);
        if (edge.source != IrqSource::Softirq) {
            cpu.exitedIrq = exited;
            cpu.exitedAt = event.time;
        }
    }

    void handle(const Event& event, const IpiSend& ipi)
    {
        addTick(event, Kind::Event, ipi.row);
        for (std::uint64_t targets = ipi.targets; targets != 0; targets &= targets - 1) {
            const auto target = CpuId(ipi.firstCpu + std::countr_zero(targets));
            if (m_cpus[target].lastEvent)
                m_directory.cpu(target).ipis->appendTick(event.time, m_directory.threadOf(event.context.pid),
                                                         event.context.cpu);
        }
    }

    void handle(const Event& event, const SleepTimer& timer)
    {
        addTick(event, Kind::Event, timer.row);
        m_timers.arm(event, timer);
        m_hasSleepTimers = true;
    }

    void handle(const Event& event, const Sample& sample)
    {
        const bool isPerCpu = sample.unit == SampleUnit::NanosOnCpu;
        CounterTrack*& track = m_counterByName[{sample.row, isPerCpu ? event.context.cpu : loggingCpu, sample.owner}];
        if (!track) {
            Trace::checkRowCount(m_counters.size());
            track = &m_trace.addCounter();
            const std::string name(m_trace.names[sample.row]);
            m_counters.push_back({track, isPerCpu ? fmt::format("cpu{} {}", event.context.cpu, name) : name,
                                  isPerCpu                           ? "ns"
                                  : sample.unit == SampleUnit::Hertz ? "Hz"
                                                                     : "",
                                  sample.owner != 0 ? std::optional(sample.owner) : std::nullopt});
        }
        track->append(event.time, sample.value);
    }

    Trace& m_trace;
    Directory m_directory;
    Runs m_runs{m_directory};
    Scheduler m_scheduler{m_directory, m_runs};
    Interrupts m_interrupts{m_directory};

    Activities m_activities{m_directory};
    Timers m_timers{m_directory, m_activities};
    Calls m_calls{m_directory};
    Downtime m_downtime;
    StateTable<CpuState> m_cpus;
    std::optional<Nanos> m_firstEvent;
    Nanos m_lastCpuStart = 0;
    std::map<std::tuple<NameId, CpuId, Pid>, CounterTrack*> m_counterByName;
    std::vector<NamedCounter> m_counters;
    bool m_hasSleepTimers = false;

    /// The first part's, on cache lines of their own.
    alignas(128) Power m_power{m_directory};
    Downtime m_powerDowntime;
    StateTable<std::optional<Nanos>> m_lastPowerEvents;
    bool m_hasOfflineCpus = false;
};

Builder::Builder(Trace& trace)
    : m_trackers(std::make_unique<Trackers>(trace))
{
}

Builder::~Builder() = default;

void Builder::addFirstPart(std::span<const Event> events)
{
    m_trackers->addFirstPart(events);
}

void Builder::addRest(std::span<const Event> events)
{
    m_trackers->addRest(events);
}

void Builder::describeTasks(std::span<const KnownTask> tasks)
{
    m_trackers->describeTasks(tasks);
}

void Builder::addFinalGap(CpuId cpu)
{
    m_trackers->addFinalGap(cpu);
}

Records& Builder::records()
{
    return m_trackers->records();
}

void Builder::finish()
{
    m_trackers->finish();
}

} // namespace tickscope::kernel
