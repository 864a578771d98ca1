#pragma once

#include "io/stream.h"

#include <memory>
#include <string_view>

namespace tickscope {

/// Whether a serial monitor has put the time of day before the lines: "[14:02:11.100] ", "2026-01-02 14:02:11 " or
/// "14:02:11.100 -> ".
bool hasMonitorStamps(std::string_view head);
std::unique_ptr<Stream> dropMonitorStamps(std::unique_ptr<Stream> source);

} // namespace tickscope
