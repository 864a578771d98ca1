#pragma once

#include "formats/kernelloader.h"
#include "io/lines.h"
#include "model/problems.h"
#include "trackers/system/event.h"

/// The lines of an ftrace text that are not events.
namespace tickscope::ftrace {

/// The CPU of a notice of lost events, in any of its wordings.
std::optional<kernel::CpuId> parseLostEvents(std::string_view line);

/// Whether it has the stamp of an event, "12.000345:", or the CPU or the bar of a function_graph line.
bool resemblesEvent(std::string_view line);

/// A comment, an empty line, or a line of a known tool's preamble.
bool isStructure(std::string_view line);

/// Turns a line that is no event into a gap, a count of structure or a problem.
void takeOtherLine(const Line& line, EventBatch& batch);

/// The groups of CPUs in an idlestat file's preamble.
std::vector<std::vector<kernel::CpuId>> parseClusters(std::string_view head);

} // namespace tickscope::ftrace
