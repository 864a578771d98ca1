#pragma once

// The keys by which a RowArrangement knows the lines that fold. View files store them, so their text must not change.

#include "analysis/scheduling/processes.h"
#include "workspace/rowarrangement.h"

#include <cstdint>
#include <optional>
#include <string>

namespace tickscope {

/// A row of calls shows this many levels until the user asks for all.
constexpr std::uint32_t usualCallLevels = 16;

// These lines start unfolded, except for a CPU's row.
std::string traceKey(std::size_t trace);
std::string rowKey(std::size_t trace, const Row& row);
std::string findingsKey(std::size_t trace);
std::string questionsKey(std::size_t trace);
/// Unset unless the row is a thread, and the user groups threads.
std::optional<std::string> threadGroupKey(std::size_t trace, const Row& row, ThreadGrouping grouping);

/// Unfolds the calls of a thread that a finding has moved to the top.
std::string callsOfMovedKey(std::size_t trace, const Row& thread);
/// Shows all of a trace's many CPUs.
std::string moreCpusKey(std::size_t trace);
/// Shows all the levels of the row of calls that has that key.
std::string fullDepthKey(const std::string& keyOfRow);

/// Undoes whatever keeps that level of the row from being shown.
void uncover(const Workspace& workspace, RowArrangement::State& state, RowReference row, std::uint32_t depth);

} // namespace tickscope
