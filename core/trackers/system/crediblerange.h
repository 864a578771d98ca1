#pragma once

#include "base/time.h"

#include <optional>
#include <span>

namespace tickscope::kernel {

/// The range outside which a stamp is damaged, from all of a file's stamps in its own order. Unset if the file is in
/// too little order to tell.
std::optional<TimeRange> findCredibleRange(std::span<const Nanos> stamps);

} // namespace tickscope::kernel
