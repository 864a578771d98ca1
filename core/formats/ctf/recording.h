#pragma once

#include "formats/ctf/layout.h"
#include "io/folder.h"
#include "model/events.h"
#include "model/kernel/ids.h"
#include "model/problems.h"

#include <deque>
#include <optional>
#include <vector>

namespace tickscope::ctf {

/// Who wrote a trace, which says what its events mean.
enum class Tracer : std::uint8_t { LttngKernel, Perf, LttngUser, Firmware };

/// One file `metadata`, with the streams beside it.
struct Domain {
    /// The folder that it is in, from the top on.
    std::string folder;
    Layout layout;
    Tracer tracer = Tracer::Firmware;

    /// The number of its first EventLayout among those of all domains.
    std::uint32_t firstType = 0;
};

struct StreamFile {
    FolderFile file;
    const Domain* domain = nullptr;
};

struct Packet {
    const StreamFile* file = nullptr;
    const StreamLayout* layout = nullptr;
    /// In bytes from the file's start.
    std::uint64_t offset = 0;

    /// In bits from the packet's start. No event begins from `eventsEnd` on, and none reaches past `contentEnd`.
    std::uint64_t eventsStart = 0;
    std::uint64_t eventsEnd = 0;
    std::uint64_t contentEnd = 0;

    /// An event's Place is this and its position in the packet.
    Place place = 0;

    std::optional<std::uint64_t> beginTicks;
    std::optional<std::uint64_t> sequenceNumber;
    std::optional<std::uint64_t> discardedEvents;
    std::optional<kernel::CpuId> cpu;

    /// Whether bytes that are no packet follow it, or its file ends before its content does.
    bool precedesDamage = false;
};

/// One buffer's packets, in order of time.
struct Stream {
    std::vector<Packet> packets;

    const Domain& domain() const { return *packets.front().file->domain; }
};

/// All the CTF that a folder holds. It points into itself, so it never moves.
struct Recording {
    Recording() = default;
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;

    std::deque<Domain> domains;
    std::deque<StreamFile> files;

    /// The lower CPU's come first.
    std::vector<Stream> streams;

    /// Every packet, in order of its Place.
    std::vector<const Packet*> packets;

    std::uint32_t typeCount() const
    {
        return domains.back().firstType + std::uint32_t(domains.back().layout.events.size());
    }
};

constexpr std::string_view metadataName = "metadata";

/// Reads the metadata among the files, and finds the packets of the streams beside each. Throws FileError and
/// Cancelled.
void openRecording(std::vector<FolderFile> files, Recording& recording, ProblemLog& problems, const Progress& progress);

} // namespace tickscope::ctf
