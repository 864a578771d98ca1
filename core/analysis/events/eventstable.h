#pragma once

#include "table/analysis.h"

#include <functional>

namespace tickscope {

/// Gives the table `events` of one trace in parts, each as soon as its events are found, so that the first lines need
/// not wait for the last. There is always at least one part. Throws as the table does.
void streamEvents(const PlacedTrace& placed, std::optional<TimeRange> range, const Options& options,
                  const std::function<void(const Table& part)>& take);

} // namespace tickscope
