#pragma once

#include "tracearguments.h"

#include <span>

namespace tickscope {

/// Loads a trace, with progress if standard error is a terminal.
TracePointer loadShowingProgress(const LoadRequest& request);

std::vector<PlacedTrace> loadTraces(TraceArguments& arguments, const Analysis* only = nullptr);

/// `chosen` if it is set, and else "csv", "json" or "html" by the output's extension, or "text".
std::string outputFormatFor(const std::string& chosen, const std::string& output);
/// Sums up each trace's problems on standard error, and says so if its clock rate is assumed.
void printProblems(std::span<const PlacedTrace> traces);

void printOutput(std::string_view text);

/// Throws UsageError, naming the tables that there are.
const Analysis& analysisNamed(const std::string& name);

/// Throws FileError if the output is one of the inputs.
void protectInputs(std::span<const PlacedTrace> traces, const Options& options, const std::string& output);

} // namespace tickscope
