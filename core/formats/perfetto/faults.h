#pragma once

#include "formats/perfetto/content.h"
#include "formats/perfetto/wire.h"
#include "model/problems.h"

#include <fmt/format.h>

#include <optional>
#include <string_view>

namespace tickscope::perfetto {

constexpr ProblemKind malformedPacket{"malformed-packet"};
constexpr ProblemKind lostPackets{"lost-packets"};
constexpr ProblemKind skippedPacket{"skipped-packet"};
constexpr ProblemKind unknownId{"unknown-id"};
constexpr ProblemKind unequalLists{"unequal-lists"};
constexpr ProblemKind unconvertedStamp{"unconverted-stamp"};
constexpr ProblemKind otherMachine{"other-machine"};
constexpr ProblemKind outsideTrace{"outside-trace"};

/// Counts the problems of packets. A binary file has no lines, so each message says where the first one is.
class Faults {
public:
    Faults(const Content& content, ProblemLog& log)
        : m_content(content)
        , m_log(log)
    {
    }

    ProblemLog& log() { return m_log; }

    /// `what` completes "the packet at offset 12 ...".
    void note(ProblemKind kind, Address packet, std::string_view what, std::optional<Nanos> time = {})
    {
        const bool isFirst = !m_log.find(kind);
        m_log.note(kind, 0, isFirst ? describe(packet, what) : std::string(), time);
    }

    /// Packets are in no order, so nothing says when the events of one that cannot be read were.
    void noteMalformed(Address packet, const Malformed& fault)
    {
        if (!m_log.find(malformedPacket))
            m_log.addLoss({malformedPacket, Loss::Anywhere()});
        note(malformedPacket, packet, fmt::format("was skipped, as {}", faultOf(fault)));
    }

    std::string describe(Address packet, std::string_view what) const
    {
        return fmt::format("the packet at offset {} {}", m_content.offsetOf(packet), what);
    }

private:
    const Content& m_content;
    ProblemLog& m_log;
};

} // namespace tickscope::perfetto
