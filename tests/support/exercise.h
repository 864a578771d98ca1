#pragma once

#include "catalog/loader.h"

#include <string_view>

namespace tickscope {

/// Loads bytes as though they were a file. The request's path is ignored.
TracePointer loadBytes(std::string_view bytes, LoadRequest request = {.keepsSource = true});

/// Asks of a trace all that the two programs can: every table, pixels, explanations and the events' text.
/// Returns how many bytes the answers had.
std::size_t exercise(const TracePointer& trace);

} // namespace tickscope
