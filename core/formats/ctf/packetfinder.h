#pragma once

#include "formats/ctf/recording.h"

#include <optional>
#include <vector>

namespace tickscope::ctf {

/// Counts a file or a folder that lies among a trace's files, and is no part of it.
void noteSkipped(ProblemLog& problems, std::string_view name, std::string_view why = "is no stream of this trace");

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
