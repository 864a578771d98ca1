#pragma once

#include "base/progress.h"
#include "formats/perfetto/content.h"
#include "formats/perfetto/packet.h"
#include "model/problems.h"

#include <functional>
#include <string_view>

namespace tickscope::perfetto {

/// Whether a file that begins with these bytes is a run of packets. `mayGoOn` unless they are all of it.
bool beginsWithPackets(std::string_view head, bool mayGoOn);

struct PacketVisitor {
    std::function<void(const Packet&, Extent)> take;
    /// For a packet that cannot be read or unpacked, though those after it can.
    std::function<void(Address)> takeDamage;
};

/// Visits every whole packet in order, those within compressed ones too, and adds each to the content. Damage is
/// counted in `problems`. Throws FileError past a limit.
void forEachPacket(Content& content, ProblemLog& problems, Progress& progress, const PacketVisitor& visitor);

} // namespace tickscope::perfetto
