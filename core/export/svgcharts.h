#pragma once

#include "table/bars.h"
#include "table/tablerows.h"

#include <span>
#include <string>

namespace tickscope {

/// Draws stacked bars as inline SVG for the HTML report. The text is empty if there is nothing to draw.
std::string barsSvg(const Bars& bars);

/// Draws one distribution, or two side by side: before and after. The text is empty if there are no samples.
std::string histogramSvg(std::span<const Distribution> distributions);

} // namespace tickscope
