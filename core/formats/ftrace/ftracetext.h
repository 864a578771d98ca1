#pragma once

#include "formats/format.h"

namespace tickscope::ftrace {

/// Reads the input as ftrace text, for the formats that only wrap it.
std::unique_ptr<Trace> readText(Input& input, const ReadRequest& request);

/// Adds ftrace text to a trace that also has other rows, and finishes it. Places count from `firstPlace`.
void readEmbeddedText(std::string_view text, Place firstPlace, Trace& trace);

/// Fills an event's columns from its source line.
void splitEventLine(EventText& event);

} // namespace tickscope::ftrace
