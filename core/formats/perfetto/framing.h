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

/// Visits every whole packet in order, those within compressed ones too, and adds each to the content. Damage is
/// counted in `problems`. Throws FileError past a limit.
void forEachPacket(Content& content, ProblemLog& problems, Progress& progress,
                   const std::function<void(const Packet&, Extent)>& visit);

} // namespace tickscope::perfetto
