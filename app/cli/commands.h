#pragma once

#include "arguments.h"

namespace tickscope {

void addReportCommands(Arguments& program);
void addCompareCommand(Arguments& program);
void addCheckCommand(Arguments& program);
/// The reports of the scripts that Tickscope replaces.
void addScenariosCommand(Arguments& program);
void addSofCommand(Arguments& program);
void addTscCommand(Arguments& program);
void addFramesCommand(Arguments& program);
void addGenerateCommand(Arguments& program);

} // namespace tickscope
