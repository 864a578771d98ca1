#include "formats/systemview/eventreader.h"

#include <fmt/format.h>

#include <memory>

namespace tickscope::systemview {

namespace {

constexpr ProblemKind recordingStopped{"recording-stopped"};

bool beginsWithAddress(std::uint64_t id)
{
    return id == TaskStartExec || id == TaskStartReady || id == TaskStopReady || id == TaskInfo || id == TaskTerminate
        || id == TimerEnter;
}

} // namespace

EventReader::EventReader(const Recording& recording, TraceBuilder& trace)
    : m_recording(recording)
    , m_names(trace.names())
    , m_index(trace.events())
{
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
        m_merger.add(std::move(stream), core.cpu);
    }
}

bool EventReader::next(EventPiece& piece, std::size_t count, Progress& progress)
{
    progress.report(m_offset, m_size);
    piece.events.clear();
    piece.breaks.clear();
    return m_merger.takeFirst(count, [&](CoreInMerge& stream) { take(stream, piece); });
}

inline const EventReader::Type& EventReader::typeOf(std::uint64_t id)
{
    return m_types.get(id, [&] {
        const auto described = m_recording.api.find(id);
        return Type{m_names.intern(m_recording.nameOfType(id)), m_recording.endedCalls.contains(id),
                    described != m_recording.api.end() && described->second.takesObject()};
    });
}

inline void EventReader::take(CoreInMerge& stream, EventPiece& piece)
{
    const Packet& packet = stream.packet();
    if (stream.tornAt() || stream.isStopped || packet.id == Overflow) [[unlikely]]
        addGaps(stream, piece);
    stream.isStopped = packet.id == TraceStop;
    m_offset = stream.offset();
    m_size = stream.core.size;

    const Type& type = typeOf(packet.id);
    m_index.append(stream.stamp(), stream.core.offset + stream.offset(), type.name);

    PayloadReader reader(packet.payload);
    const std::uint64_t first = reader.number();
    Event& event = piece.events.emplace_back();
    event.time = stream.stamp();
    event.cpu = stream.core.cpu;
    event.name = packet.id == EndCall ? typeOf(first).name : type.name;
    if (packet.id >= firstCall) {
        // An argument of 0 is no object, but a null pointer or a plain number.
        event.first = first != 0 ? stream.setup().addressOf(first) : 0;
        event.call = type.isEverEnded ? Event::Call::Begin : Event::Call::Unended;
        event.takesObject = type.takesObject;
    } else {
        event.first = beginsWithAddress(packet.id) ? stream.setup().addressOf(first) : first;
        event.second = reader.number();
        event.id = Id(packet.id);
    }

    stream.advance();
    if (!stream.hasEvent()) [[unlikely]]
        addEnd(stream, piece);
}

void EventReader::addGaps(const CoreInMerge& stream, EventPiece& piece)
{
    const auto add = [&](ProblemKind kind, std::string message) {
        piece.breaks.push_back(
            {piece.events.size(), Break::Kind::Gap, {stream.stamp(), stream.core.cpu}, kind, std::move(message)});
    };
    if (const auto& torn = stream.tornAt())
        add(problem::damagedFile, fmt::format("offset {}: a packet runs into the next sync, and was dropped",
                                              stream.core.fileOffset + *torn));
    if (stream.isStopped)
        add(recordingStopped, "the recording was stopped, and started again");
    if (stream.packet().id == Overflow) {
        const std::uint64_t count = PayloadReader(stream.packet().payload).number();
        add(problem::lostEvents,
            fmt::format("the buffer of cpu{} overflowed, and its count of lost events is {}", stream.core.cpu, count));
    }
}

void EventReader::addEnd(const CoreInMerge& stream, EventPiece& piece)
{
    const rtos::Moment at{stream.stamp(), stream.core.cpu};
    if (const auto& torn = stream.tornAt())
        piece.breaks.push_back(
            {piece.events.size(), Break::Kind::FinalGap, at, problem::damagedFile,
             fmt::format("offset {}: the recording ends within a packet", stream.core.fileOffset + *torn)});
    else if (stream.isStopped)
        piece.breaks.push_back({piece.events.size(), Break::Kind::End, at});
}

} // namespace tickscope::systemview
