#pragma once

#include "formats/ctf/packetreader.h"
#include "formats/streammerger.h"

#include <optional>
#include <string>

namespace tickscope::ctf {

/// Why events are missing from a stream.
struct Gap {
    ProblemKind kind;
    std::string message;
};

/// One stream's events in order, each with its time. It is a stream for the StreamMerger.
class StreamReader {
public:
    explicit StreamReader(const Stream& stream);

    bool hasEvent() const { return m_hasEvent; }

    /// Throws FileError.
    void advance();

    /// These are of the current event.
    Nanos stamp() const { return m_time; }
    Place place() const { return m_packet->place + m_position; }
    kernel::CpuId cpu() const { return m_packet->cpu.value_or(0); }
    bool isFirstEvent() const { return m_events == 1; }
    const Packet& packet() const { return *m_packet; }
    const EventLayout& event() const { return m_reader.event(); }
    const FieldValue& operator[](const Step& field) const { return m_reader.decoder()[field]; }

    /// The bytes of its own fields, if they say all that there is to those. It is else empty.
    std::string_view fieldBytes() const
    {
        const Program& fields = event().fields;
        return fields.isSelfContained && !fields.steps.empty() ? m_reader.decoder().bytesOfProgram()
                                                               : std::string_view();
    }

    /// Its number among the types of all domains.
    std::uint32_t type() const { return m_firstType + event().index; }

    /// Set if events are missing before the current one, or at the stream's end.
    const std::optional<Gap>& gap() const { return m_gap; }

private:
    bool openNextPacket();
    void noteLossesAround(const Packet& packet, const Packet* previous);
    void noteFault(std::string_view what);
    void addGap(Gap gap);

    const Stream& m_stream;
    std::size_t m_nextPacket = 0;
    const Packet* m_packet = nullptr;
    PacketReader m_reader;
    /// These two are of the current packet. The offset is in ticks.
    Wide m_clockOffset = 0;
    std::uint32_t m_firstType = 0;

    /// Where the current event begins, and the next.
    std::uint64_t m_position = 0;
    std::uint64_t m_next = 0;

    bool m_hasEvent = false;
    std::uint64_t m_events = 0;
    Nanos m_time = 0;
    std::optional<Gap> m_gap;
    std::optional<Gap> m_gapAfterPacket;
};

/// All the streams of a recording, merged by time.
class MergedStreams {
public:
    explicit MergedStreams(const Recording& recording);

    /// Calls `take(StreamReader&)`, which must move the reader on, for up to `count` events. Returns whether there were
    /// any.
    template <typename Take>
    bool takeSome(std::size_t count, Progress& progress, Take take)
    {
        progress.report(m_lastPlace, m_placesEnd);
        return m_merger.takeFirst(count, [&](StreamReader& reader) {
            m_lastPlace = reader.place();
            take(reader);
        });
    }

    /// The gaps of the streams that have lost events, and have none left to show it.
    const std::vector<Gap>& gapsOfEmptyStreams() const { return m_gapsOfEmptyStreams; }

private:
    StreamMerger<StreamReader> m_merger;
    std::vector<Gap> m_gapsOfEmptyStreams;
    Place m_lastPlace = 0;
    Place m_placesEnd = 0;
};

} // namespace tickscope::ctf
