#pragma once

#include "base/time.h"
#include "formats/systemview/packet.h"

#include <optional>
#include <string_view>

namespace tickscope::systemview {

/// One core's packets in order, each with its time. It is a stream for the StreamMerger.
class CoreStream {
public:
    /// It begins at the first sync. `hertz` is for a stream that states no rate; without either, times are in ticks.
    CoreStream(std::string_view bytes, std::optional<std::int64_t> hertz);

    bool hasEvent() const { return m_hasPacket; }
    void advance();

    /// Moves on too, and is faster, but leaves stamp() without meaning.
    void skip();

    /// These are of the current packet.
    const Packet& packet() const { return m_current; }
    Nanos stamp() const { return m_time; }
    std::size_t offset() const { return m_offset; }
    const Setup& setup() const { return m_setup; }

    /// The offset of a packet that was dropped just before the current one, or at the stream's end.
    const std::optional<std::size_t>& tornAt() const { return m_tornAt; }

    /// How many bytes before the first sync are not zeros.
    std::size_t skippedBytes() const { return m_skippedBytes; }

private:
    std::string_view m_bytes;
    std::int64_t m_fallbackHertz;
    std::size_t m_skippedBytes = 0;

    /// Where the next packet begins, and the next sync or the end, which no packet may reach into.
    std::size_t m_next = 0;
    std::size_t m_limit = 0;

    bool m_hasPacket = false;
    Packet m_current;
    std::size_t m_offset = 0;
    std::optional<std::size_t> m_tornAt;

    Setup m_setup;
    /// The time at which the rate last changed, and the ticks since then.
    Nanos m_timeOfSetup = 0;
    Wide m_ticks = 0;
    Nanos m_time = 0;
};

} // namespace tickscope::systemview
