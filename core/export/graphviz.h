#pragma once

#include "table/diagram.h"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

/// By this, a file is known to be one that we wrote.
constexpr std::string_view graphvizFirstLine = "// Unique Scenarios\n";

/// Graphviz source, with the functions as a table if there are any.
std::string graphvizSource(std::span<const Diagram> diagrams,
                           std::span<const std::vector<std::string>> functionTable = {});

} // namespace tickscope
