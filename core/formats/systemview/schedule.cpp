#include "formats/systemview/schedule.h"

#include "formats/systemview/eventreader.h"
#include "io/pipeline.h"
#include "trackers/rtos/builder.h"

#include <algorithm>
#include <cmath>

namespace tickscope::systemview {

using rtos::Moment;

namespace {

/// Tells the builder what each event means.
class Schedule {
public:
    Schedule(const Recording& recording, TraceBuilder& trace)
        : m_recording(recording)
        , m_names(trace.names())
        , m_builder(trace, recording.roster)
    {
    }

    void add(const EventPiece& piece)
    {
        std::size_t next = 0;
        for (const Break& found : piece.breaks) {
            for (; next < found.before; ++next)
                add(piece.events[next]);
            add(found);
        }
        for (; next < piece.events.size(); ++next)
            add(piece.events[next]);
    }

    void finish() { m_builder.finish(); }

private:
    void add(const Break& found)
    {
        if (found.kind == Break::Kind::Gap)
            m_builder.addGap(found.at, found.problem, found.message);
        else if (found.kind == Break::Kind::FinalGap)
            m_builder.addFinalGap(found.at.cpu, found.problem, found.message);
        else
            m_builder.endCpu(found.at.cpu);
    }

    void add(const Event& event)
    {
        const Moment at{event.time, event.cpu};
        m_builder.noteEvent(at);
        switch (event.id) {
        case Nop:
            addCall(at, event);
            break;
        case IsrEnter:
            m_builder.enter(at, std::uint32_t(event.first), interruptRow(event.first));
            break;
        case IsrExit:
        case IsrToScheduler:
            m_builder.exit(at);
            break;
        case TaskStartExec:
            m_builder.run(at, event.first);
            break;
        case Idle:
            m_builder.runIdle(at);
            break;
        case TaskStopExec:
            m_builder.stop(at);
            break;
        case TaskStartReady:
            // ESP-IDF copies each ready to both cores, so neither is known to have the waker.
            m_builder.ready(at, event.first,
                            m_recording.isEspressifs ? std::optional(kernel::Waker::Type::Unknown) : std::nullopt);
            break;
        case TaskStopReady:
            m_builder.block(at, event.first);
            break;
        case TaskTerminate:
            m_builder.endTask(at, event.first);
            break;
        case TaskInfo:
            m_builder.setPriority(at, event.first, priorityOf(event.second));
            break;
        case MarkStart:
            m_builder.beginMarker(at, markerOf(event.first));
            break;
        case MarkStop:
            m_builder.endMarker(at, markerOf(event.first));
            break;
        case TimerEnter:
            m_builder.enterTimer(at, timerRow(event.first));
            break;
        case TimerExit:
            m_builder.leaveTimer(at);
            break;
        case DataSample:
            addSample(at, event.first, event.second);
            break;
        case EndCall:
            m_builder.endCall(at, event.name);
            break;
        case Extended:
            if (event.first == Mark)
                m_builder.addMark(at, markerOf(event.second));
            break;
        case PrintFormatted:
        case TaskCreate:
            m_builder.addTick(at, event.name);
            break;
        default:
            break;
        }
    }

    void addCall(Moment at, const Event& event)
    {
        const rtos::ApiCall call{event.name, event.first, event.takesObject};
        if (event.call == Event::Call::Begin)
            m_builder.beginCall(at, call);
        else if (event.call == Event::Call::Unended)
            m_builder.addUnendedCall(at, call);
    }

    NameId interruptRow(std::uint64_t number)
    {
        return m_interrupts.get(number, [&] { return m_names.intern(m_recording.nameOfInterrupt(number)); });
    }

    NameId markerOf(std::uint64_t marker)
    {
        return m_markers.get(marker, [&] { return m_names.intern(m_recording.nameOfMarker(marker, m_names)); });
    }

    NameId timerRow(rtos::Address timer)
    {
        return m_timers.get(timer, [&] {
            const NameId name = m_recording.roster.nameOfObject(timer);
            return m_names.intern("timer:"
                                  + (name != emptyName ? std::string(m_names[name]) : kernel::addressText(timer)));
        });
    }

    void addSample(Moment at, std::uint64_t counter, std::uint64_t raw)
    {
        const NameId name =
            m_counters.get(counter, [&] { return m_names.intern(m_recording.nameOfCounter(counter, m_names)); });
        const double value = m_recording.valueOfSample(counter, raw);
        // A counter has no value from where its sample is no finite number.
        m_builder.addSample(at, name, std::isfinite(value) ? value : std::nan(""));
    }

    const Recording& m_recording;
    NameTable& m_names;
    rtos::Builder m_builder;
    ById<NameId> m_interrupts;
    ById<NameId> m_markers;
    ById<NameId> m_timers;
    ById<NameId> m_counters;
};

} // namespace

void buildSchedule(const Recording& recording, unsigned threads, std::size_t pieceBytes, TraceBuilder& trace,
                   Progress& progress)
{
    // Packets can only be found one after another. So one thread reads a piece, while another folds the one before.
    constexpr unsigned mostThreads = 2;
    EventReader reader(recording, trace);
    Schedule schedule(recording, trace);
    const auto makeWorker = [] { return nullptr; };
    const auto read = [&](EventPiece& piece) { return reader.next(piece, 1 + pieceBytes / sizeof(Event), progress); };
    const auto leaveAsItIs = [](std::nullptr_t, EventPiece&) {};
    const auto fold = [&](const EventPiece& piece) { schedule.add(piece); };
    runPipeline<EventPiece>(std::min(threads, mostThreads), PieceSupply{makeWorker, read, leaveAsItIs}, {fold});
    schedule.finish();
}

} // namespace tickscope::systemview
