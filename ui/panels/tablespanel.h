#pragma once

#include "panels/panelspec.h"
#include "table/analysis.h"

namespace tickscope {

/// A panel with a tab for each analysis that points to `panel`.
PanelSpec tablesPanelSpec(const TablePanel& panel);

} // namespace tickscope
