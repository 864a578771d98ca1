#pragma once

#include "formats/perfetto/androidlog.h"
#include "formats/perfetto/recording.h"
#include "formats/perfetto/systemcounters.h"
#include "formats/perfetto/trackevent.h"
#include "model/events.h"

#include <optional>
#include <string>

namespace tickscope::perfetto {

/// Reads back the events that are not ftrace's.
class PacketCursor {
public:
    explicit PacketCursor(const Recording& recording)
        : m_recording(recording)
        , m_reader(recording.content)
    {
    }

    /// Both throw Malformed.
    const EventFields& fields(const EventPacket& where, Place place);
    EventText text(const EventPacket& where, Place place);

private:
    void open(const EventPacket& where);
    void readTrackEvent(const EventPacket& where);
    void addLegacyFields(const TrackEvent::Legacy& legacy);
    void addUnlessAnnotated(const FieldName& name, std::string text);
    void readFrame();
    void readLogMessage(const LogMessage& message);
    void readCounters(const CounterEvent& event);

    const Recording& m_recording;
    ContentReader m_reader;

    /// The packet in hand, and its events if it may have several.
    std::optional<Address> m_address;
    std::optional<Packet> m_packet;
    std::vector<LogMessage> m_messages;
    std::vector<CounterEvent> m_counterEvents;

    /// These are of the event in hand.
    std::string_view m_title;
    FieldList m_own;
    EventFields m_fields;
};

} // namespace tickscope::perfetto
