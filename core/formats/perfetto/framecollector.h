#pragma once

#include "formats/perfetto/eventlog.h"
#include "formats/perfetto/packet.h"
#include "model/displayframes.h"
#include "trackers/system/processrows.h"

#include <optional>
#include <vector>

namespace tickscope::perfetto {

/// Pairs the begins and the ends of frames, and gives each layer a row of expected ones and a row of actual ones.
class FrameCollector {
public:
    FrameCollector(TraceBuilder& trace, EventLog& log)
        : m_trace(trace)
        , m_log(log)
    {
    }

    /// Throws Malformed.
    void add(const EventPacket& where, const Packet& packet);
    void addRows(ProcessRows& processes);

private:
    struct Edge {
        Nanos time = 0;
        Address packet = 0;
        std::uint64_t cookie = 0;
        std::optional<DisplayFrame> begun;
    };

    std::vector<DisplayFrame> pair();

    TraceBuilder& m_trace;
    EventLog& m_log;
    std::vector<Edge> m_edges;
};

} // namespace tickscope::perfetto
