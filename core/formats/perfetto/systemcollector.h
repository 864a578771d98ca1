#pragma once

#include "formats/perfetto/eventlog.h"
#include "formats/perfetto/packet.h"

#include <array>
#include <map>
#include <string>

namespace tickscope::perfetto {

/// Gathers the whole system's counters and its log, and makes rows of them.
class SystemCollector {
public:
    SystemCollector(const Recording& recording, TraceBuilder& trace, EventLog& log)
        : m_recording(recording)
        , m_trace(trace)
        , m_log(log)
    {
    }

    /// These two throw Malformed.
    void addCounters(const EventPacket& where, const Packet& packet);
    void addLog(const EventPacket& where, const Packet& packet);

    void addRows();

private:
    struct Counter {
        CounterTrack* track = nullptr;
        std::string fieldName;
    };

    const Recording& m_recording;
    TraceBuilder& m_trace;
    EventLog& m_log;
    std::map<std::string, Counter> m_counters;
    /// The log's ticks, by their style.
    std::map<SpanStyle, SpanTrack*> m_messages;
};

} // namespace tickscope::perfetto
