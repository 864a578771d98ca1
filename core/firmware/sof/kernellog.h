#pragma once

#include "base/progress.h"

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace tickscope::sof {

/// A pipeline's instance, and a component's id.
using ComponentId = std::pair<std::uint32_t, std::uint32_t>;

bool isKernelLog(std::string_view text);
/// The widgets' names in a dmesg or journalctl output. Throws FileError.
std::map<ComponentId, std::string> readComponentNames(const std::string& path, Progress& progress);

} // namespace tickscope::sof
