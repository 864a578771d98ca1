#pragma once

#include "formats/systemview/packet.h"

#include <string>
#include <string_view>

namespace tickscope::systemview {

/// Does the printf that the target left to the host. The reader is at the count of the arguments, which are all numbers
/// of 32 bits.
std::string formatMessage(std::string_view format, PayloadReader& reader);

} // namespace tickscope::systemview
