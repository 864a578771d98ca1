#pragma once

#include "tracearguments.h"

#include <span>

namespace tickscope {

/// Loads a trace, with progress if standard error is a terminal.
TracePointer loadShowingProgress(const LoadRequest& request);

std::vector<PlacedTrace> loadTraces(TraceArguments& arguments, const Analysis* only = nullptr);

/// Sums up each trace's problems on standard error.
void printProblems(std::span<const PlacedTrace> traces);

void printOutput(std::string_view text);

/// Throws UsageError, naming the tables that there are.
const Analysis& analysisNamed(const std::string& name);

/// Throws FileError if the output is one of the inputs.
void protectInputs(std::span<const PlacedTrace> traces, const Options& options, const std::string& output);

} // namespace tickscope
