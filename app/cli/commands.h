#pragma once

#include "arguments.h"

#include <span>

namespace tickscope {

/// Adds `info` and `tables`.
void addListingCommands(Arguments& program);
/// `recorded` is what takeRecordedCommand() returned.
void addRecordCommand(Arguments& program, std::vector<std::string> recorded);
void addReportCommand(Arguments& program);
void addCompareCommand(Arguments& program);
void addCheckCommand(Arguments& program);
void addCutCommand(Arguments& program);
void addGenerateCommand(Arguments& program);

// Each of these four prints the report of one firmware format.
void addScenariosCommand(Arguments& program);
void addSofCommand(Arguments& program);
void addTscCommand(Arguments& program);
void addFramesCommand(Arguments& program);

/// Takes what follows "record ... --" off the end of the words. The parser would read more into it than is there.
std::vector<std::string> takeRecordedCommand(std::span<char*>& words);

/// Call before the arguments are parsed: an earlier run's verdicts must not stay, however this one ends.
void outdateJunitReport(std::span<char*> words);

} // namespace tickscope
