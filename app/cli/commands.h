#pragma once

#include "arguments.h"

namespace tickscope {

void addReportCommands(Arguments& program);

} // namespace tickscope
