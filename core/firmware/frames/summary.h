#pragma once

#include "firmware/frames/recording.h"

#include <string_view>
#include <vector>

namespace tickscope::frames {

/// From the JSON of "halo" and "cpu_summary", or of the lists of them in a joined file. Throws FileError, naming
/// the key that is missing or wrong.
std::vector<Part> parseParts(std::string_view halo, std::string_view summary);

} // namespace tickscope::frames
