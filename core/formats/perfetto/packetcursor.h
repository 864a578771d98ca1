#pragma once

#include "formats/perfetto/androidlog.h"
#include "formats/perfetto/recording.h"
#include "formats/perfetto/systemcounters.h"
#include "formats/perfetto/trackevent.h"
#include "model/events.h"

#include <map>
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
    /// A packet that may have many events, between which those of other packets may fall.
    struct OpenPacket {
        std::string bytes;
        std::vector<LogMessage> messages;
        std::vector<CounterEvent> counterEvents;
    };

    const OpenPacket& open(Address address, std::string_view bytes);
    void readItem(const OpenPacket& packet, std::size_t item);
    void readTrackEvent(const EventPacket& where, std::string_view payload);
    void addLegacyFields(const TrackEvent::Legacy& legacy);
    void addUnlessAnnotated(const FieldName& name, std::string text);
    void readFrame(std::string_view payload);
    void readLogMessage(const LogMessage& message);
    void readCounters(const CounterEvent& event);

    const Recording& m_recording;
    ContentReader m_reader;

    std::map<Address, OpenPacket> m_open;
    std::size_t m_openBytes = 0;
    std::size_t m_mostOpenBytes = 4 << 20;

    /// These are of the event in hand.
    std::string_view m_title;
    FieldList m_own;
    EventFields m_fields;
};

} // namespace tickscope::perfetto
