#pragma once

#include "formats/systemview/recording.h"

#include <memory>

namespace tickscope::systemview {

std::unique_ptr<EventSource> makeSource(std::unique_ptr<const Recording> recording, const NameTable& names);

} // namespace tickscope::systemview
