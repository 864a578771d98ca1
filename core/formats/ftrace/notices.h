#pragma once

#include "formats/kernelloader.h"
#include "io/lines.h"
#include "model/problems.h"
#include "trackers/system/event.h"

/// The lines of an ftrace text that are not events.
namespace tickscope::ftrace {

/// The CPU of a notice of lost events, in any of its wordings.
std::optional<kernel::CpuId> parseLostEvents(std::string_view line);

/// A frame of a stack trace, as the kernel, trace-cmd or perf print it.
bool isStackFrame(std::string_view line);

/// The function that such a line names, or else its address.
std::string_view functionOfFrame(std::string_view line);

/// A comment, an empty line, or a line of a known tool's preamble.
bool isStructure(std::string_view line);

/// Turns a line that is no event into a gap, a count of structure or a problem.
void takeOtherLine(const Line& line, EventBatch& batch);

/// Notes a last line that has no line end.
void noteCutLine(std::uint64_t number, ProblemLog& problems);

/// The groups of CPUs in an idlestat file's preamble.
std::vector<std::vector<kernel::CpuId>> parseClusters(std::string_view head);

} // namespace tickscope::ftrace
