#pragma once

#include "table/bars.h"

#include <span>
#include <string>

namespace tickscope {

/// Inline SVG for the HTML report; empty if there is nothing to draw.
std::string barsSvg(const Bars& bars);
/// Of one distribution, or of two: before and after.
std::string histogramSvg(std::span<const Distribution> distributions);

} // namespace tickscope
