#pragma once

#include "arguments.h"

#include <span>

namespace tickscope {

/// Adds `info` and `tables`.
void addListingCommands(Arguments& program);
void addReportCommand(Arguments& program);
void addCompareCommand(Arguments& program);
void addCheckCommand(Arguments& program);
void addCutCommand(Arguments& program);
void addGenerateCommand(Arguments& program);

// These four print the reports of the scripts that Tickscope replaces.
void addScenariosCommand(Arguments& program);
void addSofCommand(Arguments& program);
void addTscCommand(Arguments& program);
void addFramesCommand(Arguments& program);

/// Call before the arguments are parsed: an earlier run's verdicts must not stay, however this one ends.
void outdateJunitReport(std::span<char*> words);

} // namespace tickscope
