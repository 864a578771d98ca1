#pragma once

#include "formats/chromephase.h"
#include "formats/perfetto/eventlog.h"
#include "formats/perfetto/packet.h"
#include "formats/perfetto/tracks.h"
#include "trackers/slices/flowsteps.h"

#include <map>

namespace tickscope::perfetto {

/// Gathers track events, in the file's order, onto their tracks.
class TrackCollector {
public:
    /// Calls and spans that have the annotation `groupedBy` get its value in their name.
    TrackCollector(Recording& recording, TraceBuilder& trace, EventLog& log, std::string_view groupedBy)
        : m_recording(recording)
        , m_trace(trace)
        , m_log(log)
        , m_groupedBy(groupedBy)
    {
    }

    /// Throws Malformed, and has then added nothing.
    void add(const EventPacket& where, const Packet& packet);
    /// Leaves the calls incomplete that a writer has open. They are drawn until that time.
    void addLoss(std::uint32_t sequence, Nanos time);

    void addRows(Nanos traceEnd, ProcessRows& processes);
    bool hasGrouped() const { return m_hasGrouped; }

private:
    /// What a sequence's events add up, and where they have been.
    struct Writer {
        /// An old writer's last stamp, and the packet that gave the start from which it counts.
        Wide micros = 0;
        std::optional<Address> startGivenAt;
        /// The sums of incremental counters, and the packet that last emptied them with the rest of the state.
        std::map<std::uint64_t, double> sums;
        Address clearedAt = 0;
        /// The time of its latest begin or end on each track that it has written to since its last loss.
        std::map<EventTrack*, Nanos> lastEdges;
        /// The tracks that do not know of a loss yet, and the times between which it may be put there.
        std::map<EventTrack*, TimeRange> losses;
    };

    /// An event, and what has been worked out about it.
    struct Placed {
        const TrackEvent& event;
        const EventPacket& where;
        TrackKey key;
        Phase phase;
        TimeRange range;
        NameId name;
    };

    Nanos timeOf(const TrackEvent& event, const EventPacket& where, const PacketState& state);
    EventTrack& trackOf(const Placed& placed);
    NameId groupedName(NameId name);
    void draw(const Placed& placed);
    void addEdge(const Placed& placed);
    void addComplete(const Placed& placed);
    void addLegacyStep(const Placed& placed);
    void addLegacyCounters(const Placed& placed);
    void addMetadata(const Placed& placed);
    void addSamples(const Placed& placed, const PacketState& state);
    CounterTrack& counterOf(const CounterKey& key);

    Recording& m_recording;
    TraceBuilder& m_trace;
    EventLog& m_log;
    FieldName m_groupedBy;
    bool m_hasGrouped = false;

    Tracks m_tracks;
    FlowSteps m_flows;
    std::map<std::uint64_t, CounterTrack*> m_countersByUuid;
    std::map<std::uint32_t, Writer> m_writers;
    /// Those of the event in hand.
    FieldList m_annotations;
};

} // namespace tickscope::perfetto
