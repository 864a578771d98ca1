#pragma once

#include "panels/panelspec.h"

#include <span>

namespace tickscope {

/// Every panel, in the order of the tabs and of the menu.
std::span<const PanelSpec> panelSpecs();

} // namespace tickscope
