#pragma once

#include "trackers/system/event.h"

#include <string_view>
#include <vector>

namespace tickscope::ftrace {

/// The processes and threads in what systrace saves of `ps`:
///
///     PROCESS DUMP
///     USER    PID  PPID    VSZ   RSS WCHAN   PC S NAME            COMM
///     system  610     1  21440  9120 0        0 S surfaceflinger  surfaceflinger
///     USER    PID   TID CMD
///     system  610   633 appEventThread
std::vector<kernel::KnownTask> parseProcessDump(std::string_view text, NameTable& names);

} // namespace tickscope::ftrace
