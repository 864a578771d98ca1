#pragma once

#include "table/diagram.h"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

/// Every Graphviz file that we write begins with this line, which tells it from a file of the user's own.
constexpr std::string_view graphvizFirstLine = "// Unique Scenarios\n";

/// Draws each diagram as a cluster. `functionTable`, whose first row is its headings, is drawn too unless it is empty.
std::string graphvizSource(std::span<const Diagram> diagrams,
                           std::span<const std::vector<std::string>> functionTable = {});

} // namespace tickscope
