#include "formats/tracex/schedule.h"

#include "formats/tracex/eventtypes.h"
#include "trackers/rtos/builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace tickscope::tracex {

using kernel::Waker;
using rtos::Moment;

namespace {

/// ThreadX has no idle thread. Where it names no thread as the next, the CPU is idle.
constexpr std::uint32_t noThread = 0;

/// The file does not say which way its timer counts.
bool countsDown(const std::vector<Entry>& entries)
{
    std::int64_t fallsLessRises = 0;
    for (std::size_t index = 1; index < entries.size(); ++index) {
        if (entries[index].stamp != entries[index - 1].stamp)
            fallsLessRises += entries[index].stamp < entries[index - 1].stamp ? 1 : -1;
    }
    return fallsLessRises > 0;
}

rtos::Roster rosterOf(const Dump& dump, NameTable& names)
{
    rtos::Roster roster{.profile = &kernel::profile::threadX};
    for (const auto& [address, object] : dump.objects) {
        if (object.isThread)
            roster.task(address).name = names.intern(object.name);
        else
            roster.objects[address] = names.intern(object.name);
    }

    for (const Entry& entry : dump.entries) {
        if (entry.isOfThread() && !roster.task(entry.context).priority)
            roster.task(entry.context).priority = entry.priority();
    }
    for (const auto& [address, object] : dump.objects) {
        if (object.isThread && !roster.task(address).priority)
            roster.task(address).priority = object.priority;
    }
    return roster;
}

/// The thread that the event says will run next. Unset if it says nothing of that.
std::optional<std::uint32_t> nextThreadIn(const Entry& entry)
{
    if (entry.context == Entry::inStartUp)
        return std::nullopt;
    switch (entry.id) {
    case id::resume:
        return entry.info[3] != noThread ? std::optional(entry.info[3]) : std::nullopt;
    case id::suspend:
        return entry.info[3];
    case id::timeSlice:
        return entry.info[0];
    case id::relinquish:
        return entry.info[1];
    default:
        return std::nullopt;
    }
}

/// ThreadX logs no switch, so the runs are worked out from who logs each event, and from whom the events name as next.
class Schedule {
public:
    Schedule(const Dump& dump, TraceBuilder& trace)
        : m_dump(dump)
        , m_index(trace.events())
        , m_names(trace.names())
        , m_roster(rosterOf(dump, trace.names()))
        , m_builder(trace, m_roster)
    {
    }

    void add(std::size_t index, Nanos time)
    {
        const Entry& entry = m_dump.entries[index];
        const Moment at{time, entry.cpu};
        if (entry.followsGap)
            addGap(time);
        const Type& type = typeOf(entry.id);
        m_index.append(time, index, type.name);
        m_builder.noteEvent(at);
        m_cpus[entry.cpu].hasEvents = true;

        if (entry.isOfThread()) {
            run(at, entry.context);
            m_builder.setPriority(at, entry.context, entry.priority());
        }
        interpret(at, entry, type);

        std::optional<std::uint32_t>& next = m_cpus[entry.cpu].next;
        if (const auto named = nextThreadIn(entry))
            next = named;
        if (next && m_builder.openInterrupts(entry.cpu) == 0) {
            const std::uint32_t thread = *std::exchange(next, std::nullopt);
            if (!goesOnAfter(index))
                run(at, thread);
        }
    }

    void finish() { m_builder.finish(); }

private:
    struct Type {
        NameId name = emptyName;
        std::uint32_t waitingState = 0;
    };

    /// A thread's last call of the API.
    struct LastCall {
        std::uint32_t id = 0;
        std::uint32_t object = 0;
    };

    struct CpuState {
        std::optional<std::uint32_t> running;
        /// Who is to run once the open interrupts have ended.
        std::optional<std::uint32_t> next;
        bool hasEvents = false;
    };

    const Type& typeOf(std::uint32_t id)
    {
        Type& type = m_types[id];
        if (type.name == emptyName)
            type = {m_names.intern(nameOfEvent(id)), stateOfWaitingFor(id)};
        return type;
    }

    void addGap(Nanos until)
    {
        for (std::size_t cpu = 0; cpu < m_cpus.size(); ++cpu) {
            if (std::exchange(m_cpus[cpu], {}).hasEvents)
                m_builder.addGap({until, kernel::CpuId(cpu)}, problem::lostEvents,
                                 "the file is cut, so the entries at the end of its ring are missing");
        }
        m_lastCalls.clear();
    }

    void run(Moment at, std::uint32_t thread)
    {
        m_cpus[at.cpu].running = thread;
        if (thread == noThread)
            m_builder.runIdle(at);
        else
            m_builder.run(at, thread);
    }

    /// Whether the CPU's following event is logged by the thread that is running, which has preemption switched off.
    bool goesOnAfter(std::size_t index)
    {
        const std::uint8_t cpu = m_dump.entries[index].cpu;
        const auto following = std::find_if(m_dump.entries.begin() + std::ptrdiff_t(index) + 1, m_dump.entries.end(),
                                            [cpu](const Entry& entry) { return entry.cpu == cpu || entry.followsGap; });
        return following != m_dump.entries.end() && !following->followsGap && following->context == m_cpus[cpu].running;
    }

    void interpret(Moment at, const Entry& entry, const Type& type)
    {
        switch (entry.id) {
        case id::resume:
            m_builder.ready(at, entry.info[0], wakerOf(entry));
            return;
        case id::suspend:
            suspend(at, entry);
            return;
        case id::isrEnter:
            m_builder.enter(at, entry.info[1], m_names.intern("irq", std::to_string(entry.info[1])));
            return;
        case id::isrExit:
            m_builder.exit(at);
            return;
        case id::threadCreate:
        case id::priorityChange:
            m_builder.setPriority(at, entry.info[0], entry.info[1]);
            break;
        default:
            break;
        }
        m_builder.addTick(at, type.name);
        if (entry.isOfThread() && entry.id > id::running)
            m_lastCalls[entry.context] = {entry.id, entry.info[0]};
    }

    /// Unset where it is whoever has the CPU.
    std::optional<Waker::Type> wakerOf(const Entry& entry)
    {
        if (entry.context == Entry::inStartUp)
            return Waker::Type::Unknown;
        if (entry.context == Entry::inInterrupt && m_builder.openInterrupts(entry.cpu) == 0)
            return Waker::Type::SomeIrq;
        return std::nullopt;
    }

    void suspend(Moment at, const Entry& entry)
    {
        const std::uint32_t thread = entry.info[0];
        const std::uint32_t state = entry.info[1];
        if (isEndState(state)) {
            m_builder.endTask(at, thread);
            return;
        }

        const LastCall call = thread == entry.context ? std::exchange(m_lastCalls[thread], {}) : LastCall();
        NameId cause = m_names.intern(call.id == id::sleep ? "sleep" : nameOfState(state));
        if (state != 0 && typeOf(call.id).waitingState == state) {
            const NameId name = m_roster.nameOfObject(call.object);
            if (name != emptyName)
                cause = name;
            else
                cause = m_names.intern(fmt::format("{} {}", nameOfState(state), kernel::addressText(call.object)));
        }
        m_builder.block(at, thread, cause);
    }

    const Dump& m_dump;
    EventIndex& m_index;
    NameTable& m_names;
    rtos::Roster m_roster;
    rtos::Builder m_builder;
    kernel::StateTable<CpuState> m_cpus;
    std::unordered_map<std::uint32_t, Type> m_types;
    std::unordered_map<std::uint32_t, LastCall> m_lastCalls;
};

} // namespace

void buildSchedule(const Dump& dump, std::optional<std::int64_t> hertz, TraceBuilder& trace, const Progress& progress)
{
    const bool isFalling = countsDown(dump.entries);
    Schedule schedule(dump, trace);
    std::uint64_t ticks = 0;
    std::size_t latest = 0;
    for (std::size_t index = 0; index < dump.entries.size(); ++index) {
        progress.throwIfCancelled();
        const Entry& entry = dump.entries[index];
        const std::uint32_t rise = entry.stamp - dump.entries[latest].stamp;
        const std::uint32_t step = (isFalling ? 0 - rise : rise) & dump.timerMask;

        // The cores' timers may be a little apart. Such a step back is no step of nearly a whole turn.
        const std::uint32_t largestSkew = dump.timerMask / 256;
        const bool isOnOtherCore = entry.cpu != dump.entries[latest].cpu;
        const bool isBehind = isOnOtherCore && step > dump.timerMask - largestSkew;
        if (!isBehind) {
            ticks += step;
            latest = index;
        }
        const Nanos time = floorToNanos(ticks, hertz.value_or(nanosPerSecond));
        if (isBehind)
            trace.problems().note(
                problem::outOfOrder, 0,
                fmt::format("a stamp of cpu{} is behind another core's, and was given that time", entry.cpu), time);
        schedule.add(index, time);
    }
    schedule.finish();
    trace.addFact("timer",
                  fmt::format("{} bits, counting {}", std::popcount(dump.timerMask), isFalling ? "down" : "up"));
}

} // namespace tickscope::tracex
