#include "formats/systemview/schedule.h"

#include "formats/streammerger.h"
#include "trackers/rtos/builder.h"

#include <fmt/format.h>

#include <cmath>
#include <memory>

namespace tickscope::systemview {

using rtos::Moment;

namespace {

constexpr ProblemKind recordingStopped{"recording-stopped"};

/// What is worked out once for each id. The small ids, which are nearly all, need no search.
template <typename Value>
class ById {
public:
    template <typename Make>
    const Value& get(std::uint64_t id, Make make)
    {
        std::optional<Value>& known = id < m_small.size() ? m_small[id] : m_large[id];
        if (!known) [[unlikely]]
            known = make();
        return *known;
    }

private:
    std::vector<std::optional<Value>> m_small = std::vector<std::optional<Value>>(1024);
    std::unordered_map<std::uint64_t, std::optional<Value>> m_large;
};

struct CoreInMerge : CoreStream {
    const Core& core;
    /// Whether its last packet said that the recording stops.
    bool isStopped = false;
};

/// Tells the builder what each packet means.
class Schedule {
public:
    Schedule(const Recording& recording, TraceBuilder& trace)
        : m_recording(recording)
        , m_trace(trace)
        , m_builder(trace, recording.roster)
    {
    }

    /// Adds the core's packet, and moves it on.
    void take(CoreInMerge& stream)
    {
        const Moment at{stream.stamp(), stream.core.cpu};
        const Packet& packet = stream.packet();
        if (stream.tornAt() || stream.isStopped || packet.id == Overflow) [[unlikely]]
            addGaps(at, stream);
        stream.isStopped = packet.id == TraceStop;

        const Type& type = typeOf(packet.id);
        m_builder.addEvent(at, stream.core.offset + stream.offset(), type.name);
        if (packet.id >= firstCall)
            addCall(at, packet, type, stream.setup());
        else
            interpret(at, packet, stream.setup());

        stream.advance();
        if (!stream.hasEvent()) [[unlikely]]
            endCore(stream);
    }

    void finish() { m_builder.finish(); }

private:
    struct Type {
        NameId name = emptyName;
        bool isEverEnded = false;
        bool takesObject = false;
    };

    NameId intern(std::string_view name) { return m_trace.names().intern(name); }

    const Type& typeOf(std::uint64_t id)
    {
        return m_types.get(id, [&] {
            const auto described = m_recording.api.find(id);
            return Type{intern(m_recording.nameOfType(id)), m_recording.endedCalls.contains(id),
                        described != m_recording.api.end() && described->second.takesObject()};
        });
    }

    NameId markerOf(std::uint64_t marker)
    {
        return m_markers.get(marker, [&] { return intern(m_recording.nameOfMarker(marker, m_trace.names())); });
    }

    void addGaps(Moment at, const CoreInMerge& stream)
    {
        if (const auto& torn = stream.tornAt())
            m_builder.addGap(at, problem::damagedFile,
                             fmt::format("offset {}: a packet runs into the next sync, and was dropped",
                                         stream.core.fileOffset + *torn));
        if (stream.isStopped)
            m_builder.addGap(at, recordingStopped, "the recording was stopped, and started again");
        if (stream.packet().id == Overflow) {
            const std::uint64_t count = PayloadReader(stream.packet().payload).number();
            m_builder.addGap(
                at, problem::lostEvents,
                fmt::format("the buffer of cpu{} overflowed, and its count of lost events is {}", at.cpu, count));
        }
    }

    void endCore(const CoreInMerge& stream)
    {
        if (const auto& torn = stream.tornAt())
            m_builder.addFinalGap(
                stream.core.cpu, problem::damagedFile,
                fmt::format("offset {}: the recording ends within a packet", stream.core.fileOffset + *torn));
        else if (stream.isStopped)
            m_builder.endCpu(stream.core.cpu);
    }

    void addCall(Moment at, const Packet& packet, const Type& type, const Setup& setup)
    {
        // An id of 0 is no object, but a null pointer or a plain number.
        const std::uint64_t argument = PayloadReader(packet.payload).number();
        const rtos::ApiCall call{type.name, argument != 0 ? setup.addressOf(argument) : 0, type.takesObject};
        if (type.isEverEnded)
            m_builder.beginCall(at, call);
        else
            m_builder.addUnendedCall(at, call);
    }

    void interpret(Moment at, const Packet& packet, const Setup& setup)
    {
        PayloadReader reader(packet.payload);
        const std::uint64_t first = reader.number();
        switch (packet.id) {
        case IsrEnter:
            m_builder.enter(at, std::uint32_t(first),
                            m_interrupts.get(first, [&] { return intern(m_recording.nameOfInterrupt(first)); }));
            break;
        case IsrExit:
        case IsrToScheduler:
            m_builder.exit(at);
            break;
        case TaskStartExec:
            m_builder.run(at, setup.addressOf(first));
            break;
        case Idle:
            m_builder.runIdle(at);
            break;
        case TaskStopExec:
            m_builder.stop(at);
            break;
        case TaskStartReady:
            // ESP-IDF copies each ready to both cores, so neither is known to have the waker.
            m_builder.ready(at, setup.addressOf(first),
                            copiesReadies() ? std::optional(kernel::Waker::Type::Unknown) : std::nullopt);
            break;
        case TaskStopReady:
            m_builder.block(at, setup.addressOf(first));
            break;
        case TaskTerminate:
            m_builder.endTask(at, setup.addressOf(first));
            break;
        case TaskInfo:
            m_builder.setPriority(at, setup.addressOf(first), priorityOf(reader.number()));
            break;
        case MarkStart:
            m_builder.beginMarker(at, markerOf(first));
            break;
        case MarkStop:
            m_builder.endMarker(at, markerOf(first));
            break;
        case TimerEnter:
            m_builder.enterTimer(at, timerRow(setup.addressOf(first)));
            break;
        case TimerExit:
            m_builder.leaveTimer(at);
            break;
        case DataSample:
            addSample(at, first, reader.number());
            break;
        case EndCall:
            m_builder.endCall(at, typeOf(first).name);
            break;
        case Extended:
            if (first == Mark)
                m_builder.addMark(at, markerOf(reader.number()));
            break;
        case PrintFormatted:
        case TaskCreate:
            m_builder.addTick(at, typeOf(packet.id).name);
            break;
        default:
            break;
        }
    }

    bool copiesReadies() const { return m_recording.isEspressifs; }

    NameId timerRow(rtos::Address timer)
    {
        return m_timers.get(timer, [&] {
            const NameId name = m_recording.roster.nameOfObject(timer);
            return intern("timer:"
                          + (name != emptyName ? std::string(m_trace.names()[name]) : kernel::addressText(timer)));
        });
    }

    void addSample(Moment at, std::uint64_t counter, std::uint64_t raw)
    {
        const NameId name =
            m_counters.get(counter, [&] { return intern(m_recording.nameOfCounter(counter, m_trace.names())); });
        const double value = m_recording.valueOfSample(counter, raw);
        // A counter has no value from where its sample is no finite number.
        m_builder.addSample(at, name, std::isfinite(value) ? value : std::nan(""));
    }

    const Recording& m_recording;
    TraceBuilder& m_trace;
    rtos::Builder m_builder;
    ById<Type> m_types;
    ById<NameId> m_interrupts;
    ById<NameId> m_markers;
    ById<NameId> m_timers;
    ById<NameId> m_counters;
};

} // namespace

void buildSchedule(const Recording& recording, TraceBuilder& trace, Progress& progress)
{
    StreamMerger<CoreInMerge> merger;
    for (const Core& core : recording.cores) {
        auto stream = std::make_unique<CoreInMerge>(CoreInMerge{recording.streamOf(core), core});
        if (!stream->hasEvent()) {
            trace.problems().noteLoss(
                {problem::damagedFile, Loss::Anywhere()},
                fmt::format("offset {}: core {} has no whole packet after a sync", core.fileOffset, core.cpu));
        } else if (stream->skippedBytes() > 0) {
            trace.problems().note(
                problem::skippedStart, 0,
                fmt::format("the {} bytes before the first sync were skipped, as a ring's dump begins within a packet",
                            stream->offset() - syncZeros));
        }
        merger.add(std::move(stream), core.cpu);
    }

    Schedule schedule(recording, trace);
    merger.takeBefore(std::nullopt, [&](CoreInMerge& stream) {
        constexpr std::size_t eventsBetweenReports = 1 << 14;
        if (trace.events().size() % eventsBetweenReports == 0)
            progress.report(stream.offset(), stream.core.size);
        schedule.take(stream);
    });
    schedule.finish();
}

} // namespace tickscope::systemview
