#pragma once

#include "common/theme.h"
#include "timeline/scene.h"

#include <QFont>

class QPainter;

namespace tickscope {

/// Draws what changes with the mouse, over the rows: the selection, the bookmarks and the cursor.
void paintOverlay(QPainter& painter, const Scene& scene, const Theme& theme, const QFont& font, bool showsCursor);

} // namespace tickscope
