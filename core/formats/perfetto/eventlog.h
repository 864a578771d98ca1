#pragma once

#include "formats/perfetto/faults.h"
#include "formats/perfetto/recording.h"
#include "model/tracebuilder.h"

#include <cmath>
#include <map>
#include <optional>

namespace tickscope::perfetto {

/// A double on the wire may be infinite, which no axis can show. The counter then has no value.
inline void appendSample(CounterTrack& counter, Nanos time, double value)
{
    if (std::isfinite(value))
        counter.append(time, value);
    else
        counter.appendEnd(time);
}

/// Dates and indexes the events that are not ftrace's, and works out when each writer's lost ones would have been.
class EventLog {
public:
    EventLog(const Recording& recording, TraceBuilder& trace)
        : m_recording(recording)
        , m_trace(trace)
        , m_faults(recording.content, trace.problems())
        , m_names(trace.names())
    {
    }

    Faults& faults() { return m_faults; }
    NameTable& names() { return m_names; }

    /// The stamp on the trace's clock, or as it is if nothing converts it. Throws OutOfRange.
    Nanos timeOf(const Stamp& stamp, const EventPacket& packet);

    /// These three take the packets in the file's order. `item` counts the events of one packet.
    void add(const EventPacket& packet, TimeRange lasting, NameId type, std::size_t item = 0);
    /// For an event that is listed, but whose stamp must not stretch the trace.
    void addUndrawn(const EventPacket& packet, Nanos time, NameId type);
    /// Returns the time of the last event that the writer has written, if it has any.
    std::optional<Nanos> addLoss(std::uint32_t sequence);

    /// Puts the events among the trace's own, and returns the time at which the last of all ends.
    Nanos finish();

private:
    struct Writer {
        std::optional<Nanos> lastTime;
        bool isInLoss = false;
    };

    void endLoss(Writer& writer, Nanos time);
    void noteOutside(TimeRange range);

    const Recording& m_recording;
    TraceBuilder& m_trace;
    Faults m_faults;
    NameTable& m_names;
    EventIndex m_index;
    std::optional<TimeRange> m_covered;
    std::vector<std::pair<EventIndex::Entry, NameId>> m_undrawn;
    std::map<std::uint32_t, Writer> m_writers;
};

} // namespace tickscope::perfetto
