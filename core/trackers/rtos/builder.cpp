#include "trackers/rtos/builder.h"

#include "base/limits.h"
#include "trackers/system/rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tickscope::rtos {

using namespace kernel;

namespace {

constexpr ProblemKind hugePriority{"huge-priority"};

/// What the trackers that all systems share are given.
Event eventAt(Moment at)
{
    return {.time = at.time, .context = {.cpu = at.cpu}};
}

Waker wakerOf(const Caller& caller)
{
    switch (caller.type) {
    case Caller::Type::Task:
        return {Waker::Type::Thread, caller.id};
    case Caller::Type::Interrupt:
        return {Waker::Type::Interrupt, caller.id};
    case Caller::Type::Idle:
        return {Waker::Type::Idle};
    case Caller::Type::Unknown:
        break;
    }
    return {Waker::Type::Unknown};
}

} // namespace

Builder::Builder(TraceBuilder& trace, const Roster& roster)
    : m_trace(trace)
    , m_roster(roster)
{
    m_builder.records().profile = roster.profile;
    m_builder.records().isOfFtrace = false;
}

void Builder::noteFirstEvent(Moment at)
{
    m_builder.cpu(at.cpu).hasEvents = true;
    if (!m_firstEvent)
        m_firstEvent = at.time;
}

void Builder::addGap(Moment until, ProblemKind kind, std::string_view message)
{
    // With no event before them, the lost ones may reach beyond the trace.
    const auto lastEvent = m_cpus[until.cpu].lastEvent;
    m_trace.problems().noteLoss({kind, TimeRange{lastEvent.value_or(-limits::nanos), until.time}}, message, until.time);
    const Nanos traceStart = m_firstEvent.value_or(until.time);
    interruptRecording(until.cpu, {lastEvent.value_or(traceStart), until.time});
}

void Builder::beginGapOfStream(CpuId cpu, TimeRange gap, ProblemKind kind, std::string_view message)
{
    const TimeRange whole = m_trace.events().range();
    const TimeRange within{std::max(gap.begin, whole.begin), std::min(gap.end, whole.end)};
    m_trace.problems().noteLoss({kind, gap}, message, within.end);
    interruptRecording(cpu, within);
}

void Builder::addFinalGap(CpuId cpu, ProblemKind kind, std::string_view message)
{
    const auto lastEvent = m_cpus[cpu].lastEvent;
    m_trace.problems().noteLoss({kind, TimeRange{lastEvent.value_or(-limits::nanos), limits::nanos}}, message,
                                lastEvent);
    m_cpus[cpu].endsInGap = true;
}

void Builder::interruptRecording(CpuId cpu, TimeRange gap)
{
    // Two notices of one loss make one gap.
    m_builder.cpu(cpu).gaps.appendMerging({gap.begin, gap.end});
    forgetState(cpu, gap.begin);
}

void Builder::forgetState(CpuId cpu, Nanos time)
{
    flushInterrupts(cpu, time);
    m_tasks.forget(cpu, time);
    m_calls.cutOffAll(time);
    m_causes.forgetAll();
}

void Builder::flushInterrupts(CpuId cpu, Nanos time)
{
    // A switch does not end an interrupt. So after a lost exit, each task's calls and readies seem to be the
    // interrupt's.
    constexpr std::size_t mostSwitchesWithin = 2;
    const CpuState& state = m_cpus[cpu];
    if (m_interrupts.depth(cpu) > 0 && state.switchesWithin > mostSwitchesWithin)
        m_trace.problems().addLoss({unmatchedIrqEntry, TimeRange{state.interruptedSince, time}});
    m_interrupts.flush(cpu);
}

ThreadId Builder::findThread(Address task)
{
    const auto [known, isNew] = m_threads.try_emplace(task, none);
    if (!isNew || m_roster.isIdle(task, m_trace.names()))
        return known->second;

    const ThreadId thread = m_builder.addThread(Pid(task));
    known->second = thread;
    const auto listed = m_roster.tasks.find(task);
    const bool isListed = listed != m_roster.tasks.end();
    const bool isNamed = isListed && listed->second.name != emptyName;
    m_builder.name(thread, isNamed ? listed->second.name : m_trace.names().intern(addressText(task)));
    if (const auto priority = isListed ? listed->second.priority : std::nullopt)
        m_tasks.setFirstPriority(thread, storedPriority(*priority));
    return thread;
}

std::int16_t Builder::storedPriority(std::int64_t priority)
{
    if (std::in_range<std::int16_t>(priority))
        return std::int16_t(priority);
    m_trace.problems().note(hugePriority, 0,
                            fmt::format("the priority {} needs more than 16 bits, and counts as unknown", priority));
    return unknownPriority;
}

void Builder::setPriority(Moment at, Address task, std::int64_t priority)
{
    if (const ThreadId thread = threadOf(task); thread != none)
        m_tasks.changePriority(at.time, thread, storedPriority(priority));
}

void Builder::runThread(Moment at, ThreadId thread)
{
    if (!m_tasks.run(at, thread))
        return;
    ++m_cpus[at.cpu].switchesWithin;
    m_causes.changeContext(at.cpu);
    if (thread != none)
        m_tasks.setCause(thread, m_causes.ofOpenCalls(thread));
}

Caller Builder::callerOf(ThreadId thread, CpuId cpu)
{
    if (thread == none)
        return {.type = Caller::Type::Idle, .cpu = cpu};
    return {.type = Caller::Type::Task, .id = thread};
}

[[gnu::always_inline]] inline Caller Builder::callerOn(CpuId cpu)
{
    if (m_interrupts.depth(cpu) > 0) {
        const ActivityId interrupt = m_interrupts.innermost(cpu);
        const std::size_t depth = m_interrupts.isInnermostNumbered(cpu) ? 0 : m_interrupts.depth(cpu);
        return {Caller::Type::Interrupt, interrupt, cpu, std::uint8_t(depth)};
    }
    const auto& thread = m_tasks.taskOn(cpu);
    return thread ? callerOf(*thread, cpu) : Caller{.type = Caller::Type::Unknown, .cpu = cpu};
}

void Builder::ready(Moment at, Address task, std::optional<Waker::Type> waker)
{
    const ThreadId thread = threadOf(task);
    if (thread != none)
        m_causes.ready(at, thread);
    m_tasks.ready(at, thread, waker ? Waker{*waker} : wakerOf(callerOn(at.cpu)));
}

void Builder::block(Moment at, Address task, NameId cause)
{
    const ThreadId thread = threadOf(task);
    if (thread != none && cause != emptyName)
        m_tasks.setCause(thread, cause);
    m_tasks.block(at.time, thread);
}

void Builder::enter(Moment at, std::optional<std::uint32_t> number, NameId row)
{
    const IrqSource source = number ? IrqSource::Handler : IrqSource::Unnumbered;
    m_interrupts.enter(eventAt(at), {source, Edge::Begin, number.value_or(0), row});
    m_causes.changeContext(at.cpu);
    if (m_interrupts.depth(at.cpu) == 1) {
        m_cpus[at.cpu].interruptedSince = at.time;
        m_cpus[at.cpu].switchesWithin = 0;
    }
}

void Builder::exit(Moment at)
{
    m_interrupts.exitInnermost(eventAt(at));
    m_causes.changeContext(at.cpu);
}

void Builder::beginCall(Moment at, const ApiCall& call)
{
    const Caller caller = callerOn(at.cpu);
    m_calls.begin(caller, call.name, at.time);
    if (caller.type == Caller::Type::Task)
        m_tasks.setCause(caller.id, m_causes.begin(caller.id, call));
}

void Builder::endCall(Moment at, NameId name)
{
    const Caller caller = callerOn(at.cpu);
    m_calls.end(caller, name, at.time);
    if (caller.type == Caller::Type::Task)
        m_tasks.setCause(caller.id, m_causes.end(caller.id, name));
}

void Builder::addUnendedCall(Moment at, const ApiCall& call)
{
    addTick(at, call.name);
    m_causes.noteObject(at.cpu, call.object);
    if (const Caller caller = callerOn(at.cpu); caller.type == Caller::Type::Task)
        m_tasks.setCause(caller.id, m_causes.afterUnended(caller.id, call));
}

void Builder::beginMarker(Moment at, NameId name)
{
    m_calls.beginMarker(callerOn(at.cpu), name, at.time);
}

void Builder::endMarker(Moment at, NameId name)
{
    m_calls.endMarker(callerOn(at.cpu), name, at.time);
}

void Builder::addTimerEdge(Moment at, Edge edge, NameId row)
{
    // With no pid, the callbacks of each CPU pair among themselves.
    m_timers.add(eventAt(at), {.kind = Kind::Timer, .pairing = Pairing::NestedPerThread, .edge = edge, .row = row});
}

void Builder::addSample(Moment at, NameId counter, double value)
{
    m_counters.add(eventAt(at), {value, counter, SampleUnit::None});
}

void Builder::addTick(Moment at, Kind kind, NameId& row, NameId name)
{
    if (row == emptyName)
        row = m_trace.names().intern(fmt::format("{}:{}", kindName(kind), m_trace.names()[name]));
    m_builder.addTick(m_builder.activityOf(kind, row), at.time, at.cpu);
}

void Builder::finish()
{
    Records& records = m_builder.records();
    const TimeRange range = m_trace.events().range();
    for (const auto& [id, cpu] : records.cpus) {
        const CpuState& state = m_cpus[id];
        const Nanos lastEvent = state.lastEvent.value_or(range.begin);
        if ((state.endsInGap || state.hasEnded) && lastEvent < range.end)
            interruptRecording(id, {lastEvent, range.end});
        flushInterrupts(id, range.end);
    }
    m_builder.uniteGaps();

    m_tasks.finish(range);
    m_timers.finish(range.end);
    m_calls.finish(range.end);
    m_builder.sortThreadsByPid();
    m_trace.finishTracks();

    addRows(m_trace, records, m_counters.takeCounters(), nullptr);
    m_calls.addRows();
    if (records.profile != &profile::anyRtos)
        m_trace.addFact("system", std::string(records.profile->name));
    m_trace.addFact("CPUs", std::to_string(records.cpus.size()));
    m_trace.addFact(records.profile->inOwnWords("threads"), std::to_string(records.threads.size()));
}

} // namespace tickscope::rtos
