#pragma once

#include <string_view>

namespace tickscope::tracepoint {

/// The one letter for a task state as the kernel prints it ("R+", "D|K"), or as its number.
char stateLetter(std::string_view state);

} // namespace tickscope::tracepoint
