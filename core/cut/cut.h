#pragma once

#include "base/progress.h"
#include "io/output.h"
#include "model/trace.h"

#include <cstdint>
#include <string>

/// Writes a part of a trace as a trace of its own, with the same times.
namespace tickscope {

enum class CutFormat : std::uint8_t { FtraceText, ChromeJson };

/// Throws UsageError for a trace that neither can hold.
CutFormat cutFormatOf(const Trace& trace);

/// The range is within the trace, on its own clock. The trace needs its source. Throws as cutFormatOf() does, and
/// FileError. Returns what the user must be told that it left out, which is mostly nothing.
std::string writeCut(const Trace& trace, TimeRange range, Output& output, const Progress& progress);

} // namespace tickscope
