#pragma once

#include "table/analysis.h"

namespace tickscope {

/// The window puts a scenario's own tree beside this table.
extern const Analysis scenariosAnalysis;

} // namespace tickscope
