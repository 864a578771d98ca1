#pragma once

#include "formats/ctf/recording.h"
#include "formats/format.h"

namespace tickscope::ctf {

/// Makes the tracks and rows of a recording by Zephyr, barectf or any other firmware.
void loadFirmwareEvents(const Recording& recording, const ReadRequest& request, Progress& progress,
                        TraceBuilder& trace);

} // namespace tickscope::ctf
