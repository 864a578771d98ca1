#pragma once

#include "formats/ownlog/words.h"

namespace tickscope::ownlog {

/// Puts the entries in order, gives their addresses names, and makes the trace's tracks and rows of them. It returns
/// what their words were found to mean.
Vocabulary buildLog(Column<Entry>& entries, const Layout& layout, const ReadRequest& request, TraceBuilder& trace,
                    const Progress& progress);

} // namespace tickscope::ownlog
