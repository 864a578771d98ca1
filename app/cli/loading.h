#pragma once

#include "catalog/loader.h"
#include "table/analysis.h"
#include "tracearguments.h"

#include <span>
#include <string>
#include <vector>

namespace tickscope {

/// Loads a trace, with progress if standard error is a terminal.
TracePointer loadShowingProgress(const LoadRequest& request);

/// If only one table will be computed, pass it as `only`: it may need less of the files to be read.
std::vector<PlacedTrace> loadTraces(TraceArguments& arguments, const Analysis* only = nullptr);

/// Throws UsageError, naming the tables that there are.
const Analysis& analysisNamed(const std::string& name);

/// Throws UsageError for a filter, a field or a pair that none of the tables takes, as their figures would pass for
/// filtered ones.
void refuseUnusedQuestion(const Options& options, Analyses tables);

/// The one with that name or, with no name, the one that the options are for. Null for none. Throws as those two do.
const Analysis* tableAskedFor(const std::string& name, const Options& options);

/// Throws FileError if the output is one of the inputs.
void protectInputs(std::span<const PlacedTrace> traces, const Options& options, const std::string& output);

} // namespace tickscope
