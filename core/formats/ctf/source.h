#pragma once

#include "formats/ctf/recording.h"

#include <memory>

namespace tickscope::ctf {

std::unique_ptr<EventSource> makeSource(std::shared_ptr<const Recording> recording);

} // namespace tickscope::ctf
