#pragma once

#include "base/progress.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace tickscope::sof {

/// A pipeline's instance, and a component's id.
using ComponentId = std::pair<std::uint32_t, std::uint32_t>;

bool isKernelLog(std::string_view text);

struct Widget {
    std::string name;
    std::optional<std::uint32_t> core;
};

using Widgets = std::map<ComponentId, Widget>;

/// The widgets in a dmesg or journalctl output. Throws FileError.
Widgets readWidgets(const std::string& path, Progress& progress);

} // namespace tickscope::sof
