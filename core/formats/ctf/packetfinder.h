#pragma once

#include "formats/ctf/recording.h"

#include <optional>
#include <vector>

namespace tickscope::ctf {

constexpr ProblemKind notAStream{"not-a-stream"};
constexpr std::string_view isNoStream = "is no stream of this trace, and was skipped";

struct FoundPacket {
    Packet packet;
    /// Unset where the header has no stream_instance_id.
    std::optional<std::uint64_t> instance;
    /// Whether it is a whole file with no header, in which hardly an event could be read.
    bool isDoubtful = false;
};

/// Walks through a file from one packet's head to the next, and reads no more of their events than it must.
/// Throws FileError and Cancelled.
std::vector<FoundPacket> findPackets(const StreamFile& file, ProblemLog& problems, const Progress& progress);

} // namespace tickscope::ctf
