#pragma once

#include "firmware/sof/records.h"
#include "model/tracebuilder.h"

namespace tickscope::sof {

/// Adds the rows with the summed load of each pipeline and each core, and notes them in the records.
void addTotals(Records& records, TraceBuilder& trace);
/// Their rows have a scale of their own, as they would flatten the components'.
constexpr RowKind totalRow{"total"};

} // namespace tickscope::sof
