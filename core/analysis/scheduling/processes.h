#pragma once

#include "base/options.h"

#include <cstdint>

namespace tickscope {

/// The timeline follows this option of the process table too.
extern const OptionSpec groupThreadsOption;

enum class ThreadGrouping : std::uint8_t { None, Process, Name };

ThreadGrouping threadGroupingOf(const Options& options);

} // namespace tickscope
