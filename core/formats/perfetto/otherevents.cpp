#include "formats/perfetto/otherevents.h"

#include "base/errors.h"
#include "formats/perfetto/annotations.h"
#include "formats/perfetto/framecollector.h"
#include "formats/perfetto/systemcollector.h"
#include "formats/perfetto/trackcollector.h"

namespace tickscope::perfetto {
namespace {

/// Hands each packet to the collector for its payload.
class Dispatcher {
public:
    Dispatcher(Recording& recording, TraceBuilder& trace, std::string_view groupedBy)
        : m_reader(recording.content)
        , m_log(recording, trace)
        , m_tracks(recording, trace, m_log, groupedBy)
        , m_frames(trace, m_log)
        , m_system(recording, trace, m_log)
    {
    }

    void take(const EventPacket& where)
    {
        if (where.isLoss()) {
            addLoss(where.sequence);
            return;
        }

        try {
            dispatch(where, Packet(m_reader.read(where.packet)));
        } catch (const NestedTooDeeply&) {
            const std::string fault =
                fmt::format("has annotations nested deeper than the limit of {}", limits::annotationDepth);
            throw FileError(m_log.faults().describe(where.packet.address, fault));
        } catch (const Malformed& fault) {
            m_log.faults().noteMalformed(where.packet.address, fault);
            addLoss(where.sequence);
        }
    }

    void addRows(ProcessRows& processes)
    {
        m_tracks.addRows(m_log.finish(), processes);
        m_frames.addRows(processes);
        m_system.addRows();
    }

    bool hasGrouped() const { return m_tracks.hasGrouped(); }

private:
    void dispatch(const EventPacket& where, const Packet& packet)
    {
        if (packet.kind == Payload::TrackEvent)
            m_tracks.add(where, packet);
        else if (packet.kind == Payload::Frame)
            m_frames.add(where, packet);
        else if (packet.kind == Payload::AndroidLog)
            m_system.addLog(where, packet);
        else
            m_system.addCounters(where, packet);
    }

    void addLoss(std::uint32_t sequence)
    {
        if (const auto time = m_log.addLoss(sequence))
            m_tracks.addLoss(sequence, *time);
    }

    ContentReader m_reader;
    EventLog m_log;
    TrackCollector m_tracks;
    FrameCollector m_frames;
    SystemCollector m_system;
};

} // namespace

void loadOtherEvents(Recording& recording, const ReadRequest& request, Progress& progress, ProcessRows& processes,
                     TraceBuilder& trace)
{
    const std::string_view groupedBy = request.options.text(groupByArgumentOption);
    Dispatcher dispatcher(recording, trace, groupedBy);

    const std::size_t count = recording.eventPackets.size();
    for (std::size_t index = 0; index < count; ++index) {
        // The survey was the first half of the work, and any bundles were most of the second.
        if (recording.bundles.empty())
            progress.report(count + index, 2 * count);
        progress.throwIfCancelled();
        dispatcher.take(recording.eventPackets[index]);
    }

    dispatcher.addRows(processes);
    if (!groupedBy.empty() && !dispatcher.hasGrouped())
        noteMissingArgument(groupedBy, trace.problems());
}

} // namespace tickscope::perfetto
