#pragma once

#include "common/theme.h"
#include "timeline/scene.h"

class QPainter;

namespace tickscope {

/// Paints the stages of the selected wait over its thread's row. Their names go beneath it if the line has room for
/// them, and else into those stages that are wide enough. In a cast, it also picks out the interrupt that woke the
/// thread.
void paintStages(QPainter& painter, const Scene& scene, const Theme& theme);

} // namespace tickscope
