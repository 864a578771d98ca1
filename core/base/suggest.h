#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tickscope {

/// Returns the end of a message, such as "; did you mean 'x'?". It is empty if no name is valid.
std::string suggestNearest(std::string_view name, const std::vector<std::string>& valid);

} // namespace tickscope
