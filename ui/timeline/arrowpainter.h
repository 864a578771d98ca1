#pragma once

#include "common/theme.h"
#include "timeline/scene.h"

class QPainter;

namespace tickscope {

/// Draws the arrows between rows: all flows while they are few, the selected row's, and the wake chain.
void paintArrows(QPainter& painter, const Scene& scene, const Theme& theme);

} // namespace tickscope
