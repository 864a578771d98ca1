#include "kernel/builder.h"

#include "kernel/calls.h"
#include "kernel/interrupts.h"
#include "kernel/power.h"
#include "kernel/rows.h"
#include "kernel/scheduler.h"
#include "kernel/timers.h"
#include "model/errors.h"
#include "model/limits.h"

#include <fmt/format.h>

#include <bit>
#include <bitset>
#include <optional>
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

    void addFirstPart(std::span<const Event> events, Rest& rest)
    {
        if (m_trace.events.size() + events.size() > limits::events)
            throw FileError(fmt::format("more events than the limit of {}", limits::events));
        std::size_t restCount = rest.events.size();
        rest.events.resize(restCount + events.size());
        m_idleChanges.resize(events.size());
        std::size_t idleCount = 0;
        for (const Event& event : events) {
            const Context& context = event.context;
            m_trace.events.append(event.time, event.place);
            std::optional<Nanos>& last = m_lastEvents[context.cpu];
            const bool startsCpu = context.followsGap || !last;
            if (context.followsGap) [[unlikely]] {
                addIdleChanges(std::exchange(idleCount, 0));
                rest.gapStarts.push_back(stopPower(context.cpu));
            }
            last = event.time;
            if (const auto* change = std::get_if<FrequencyChange>(&event.payload)) [[unlikely]]
                m_power.changeFrequency(event, *change);
            // Sorted without a branch, which would go either way at random.
            const bool isIdleChange = std::holds_alternative<IdleChange>(event.payload);
            m_idleChanges[idleCount] = rest.events[restCount] = &event;
            idleCount += std::size_t(isIdleChange);
            restCount += std::size_t(!isIdleChange) | std::size_t(startsCpu) | std::size_t(context.pid != 0);
        }
        addIdleChanges(idleCount);
        rest.events.resize(restCount);
    }

    void addRest(Rest& rest)
    {
        auto gapStart = rest.gapStarts.begin();
        for (const Event* event : rest.events) {
            const Context& context = event->context;
            if (context.followsGap) [[unlikely]]
                addGap(context.cpu, {*gapStart++, event->time});
            if (context.followsGap || !m_started[context.cpu]) [[unlikely]] {
                m_started[context.cpu] = true;
                m_scheduler.startCpu(context.cpu, event->time);
            }
            if (context.pid != 0)
                m_directory.noteTask(context);
            dispatch(*event);
        }
        rest.events.clear();
        rest.gapStarts.clear();
    }

    void addFinalGap(CpuId cpu)
    {
        addGap(cpu, {stopPower(cpu), m_trace.events.empty() ? 0 : m_trace.events[m_trace.events.size() - 1].time});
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
        m_power.finish(range);
        m_scheduler.finish(range);
        m_activities.finish(range.end);
        m_calls.finish();
        m_trace.finish();
        m_power.sumIdleByFrequency();
        addRows(m_trace, records(), std::move(m_counters));
        m_trace.facts.push_back({"CPUs", std::to_string(records().cpus.size())});
        m_trace.facts.push_back({"threads", std::to_string(records().threads.size())});
    }

private:
    void addIdleChanges(std::size_t count)
    {
        for (const Event* event : std::span(m_idleChanges).first(count))
            m_power.changeIdle(*event, *std::get_if<IdleChange>(&event->payload));
    }

    /// Returns where the CPU's gap begins.
    Nanos stopPower(CpuId cpu)
    {
        const Nanos start = m_lastEvents[cpu].value_or(m_trace.events.empty() ? 0 : m_trace.events[0].time);
        m_power.stopCpu(cpu, start);
        return start;
    }

    void addGap(CpuId cpu, TimeRange gap)
    {
        m_interrupts.flush(cpu);
        m_scheduler.stopCpu(cpu, gap.begin);
        m_calls.stopCpu(cpu, gap.begin);
        m_timers.forgetAll();
        m_directory.cpu(cpu).gaps->append({gap.begin, gap.end});
    }

    /// Tests for the commonest events first: that predicts better than the jump table of std::visit.
    void dispatch(const Event& event)
    {
        if (const auto* edge = std::get_if<IrqEdge>(&event.payload))
            handle(event, *edge);
        else if (const auto* wake = std::get_if<Wake>(&event.payload))
            handle(event, *wake);
        else if (const auto* change = std::get_if<Switch>(&event.payload))
            handle(event, *change);
        else
            std::visit([&](const auto& payload) { handle(event, payload); }, event.payload);
    }

    void addTick(const Event& event, Kind kind, NameId row)
    {
        m_directory.addTick(m_directory.activityOf(kind, row), event.time, event.context.cpu);
    }

    void handle(const Event&, const Silent&) {}
    void handle(const Event&, const LostEvents&) {}
    void handle(const Event& event, const Tick& tick) { addTick(event, tick.kind, tick.row); }
    void handle(const Event&, const NewTask& task) { m_scheduler.newTask(task.pid, task.name); }
    void handle(const Event&, const IdleChange&) {}
    void handle(const Event&, const FrequencyChange&) {}
    void handle(const Event& event, const SpanEdge& edge) { m_activities.add(event, edge); }
    void handle(const Event& event, const TimerEdge& edge) { m_timers.expire(event, edge); }
    void handle(const Event& event, const MarkerCall& call) { m_calls.add(event, call); }
    void handle(const Event& event, const GraphCall& call) { m_calls.add(event, call); }

    void handle(const Event& event, const Malformed& malformed)
    {
        addTick(event, Kind::Event, malformed.row);
        m_trace.problems.note(
            "malformed-event", event.line,
            fmt::format("the fields of {} cannot be read, so it is only a tick", m_trace.names[malformed.row]),
            event.time);
    }

    void handle(const Event& event, const Switch& change)
    {
        m_interrupts.flush(event.context.cpu);
        m_scheduler.switchTask(event, change);
    }

    void handle(const Event& event, const Wake& wake)
    {
        Waker waker{Waker::Type::Interrupt, m_interrupts.innermost(event.context.cpu)};
        if (waker.id == none)
            waker = {event.context.pid == 0 ? Waker::Type::Idle : Waker::Type::Thread,
                     m_directory.threadOf(event.context.pid)};
        Wakeup* wakeup = m_scheduler.wake(event, wake, waker);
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
        if (const ThreadId thread = m_directory.threadOf(rename.pid < 0 ? event.context.pid : rename.pid);
            thread != none)
            m_directory.name(thread, rename.name);
    }

    void handle(const Event& event, const PriorityChange& change)
    {
        addTick(event, Kind::Event, change.row);
        m_scheduler.changePriority(event.time, change);
    }

    void handle(const Event& event, const IrqEdge& edge)
    {
        if (edge.isEntry)
            m_interrupts.enter(event, edge);
        else
            m_interrupts.exit(event, edge);
    }

    void handle(const Event& event, const IpiSend& ipi)
    {
        addTick(event, Kind::Event, ipi.row);
        for (std::uint64_t targets = ipi.targets; targets != 0; targets &= targets - 1) {
            const auto target = CpuId(ipi.firstCpu + std::countr_zero(targets));
            if (m_started[target])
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
        CounterTrack*& track = m_counterByName[{sample.row, isPerCpu ? event.context.cpu : loggingCpu}];
        if (!track) {
            Trace::checkRowCount(m_counters.size());
            track = &m_trace.addCounter();
            const std::string name(m_trace.names[sample.row]);
            m_counters.push_back({track, isPerCpu ? fmt::format("cpu{} {}", event.context.cpu, name) : name,
                                  isPerCpu                           ? "ns"
                                  : sample.unit == SampleUnit::Hertz ? "Hz"
                                                                     : ""});
        }
        track->append(event.time, sample.value);
    }

    Trace& m_trace;
    Directory m_directory;
    Scheduler m_scheduler{m_directory};
    Interrupts m_interrupts{m_directory};

    Activities m_activities{m_directory};
    Timers m_timers{m_directory, m_activities};
    Calls m_calls{m_directory};
    std::bitset<limits::cpus + 64> m_started;
    std::map<std::pair<NameId, CpuId>, CounterTrack*> m_counterByName;
    std::vector<NamedCounter> m_counters;
    bool m_hasSleepTimers = false;

    /// The first part's, on cache lines of their own.
    alignas(128) Power m_power{m_directory};
    StateTable<std::optional<Nanos>> m_lastEvents;
    std::vector<const Event*> m_idleChanges;
};

Builder::Builder(Trace& trace)
    : m_trackers(std::make_unique<Trackers>(trace))
{
}

Builder::~Builder() = default;

void Builder::addFirstPart(std::span<const Event> events, Rest& rest)
{
    m_trackers->addFirstPart(events, rest);
}

void Builder::addRest(Rest& rest)
{
    m_trackers->addRest(rest);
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
