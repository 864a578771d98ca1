#pragma once

#include "formats/format.h"

namespace tickscope::ftrace {

/// Reads the input as ftrace text, for the formats that only wrap it. `processDump` is not looked at until the input
/// has been read, so that the input's filter may fill it.
std::unique_ptr<Trace> readText(Input& input, const ReadRequest& request, const std::string& processDump);

/// Adds ftrace text to a trace that also has other rows, on the clock that the text's sync marker names, and finishes
/// the trace. Places count from `firstPlace`.
void readEmbeddedText(std::string_view text, std::string_view processDump, Place firstPlace, Trace& trace);

/// Fills an event's columns from its source line.
void splitEventLine(EventText& event);

} // namespace tickscope::ftrace
