#pragma once

#include "common/theme.h"
#include "timeline/scene.h"

#include <cstdint>

class QPainter;

namespace tickscope {

/// A saved picture has no mouse, and so no cursor.
enum class CursorLine : std::uint8_t { Shown, Hidden };

/// Draws what changes with the mouse, over the rows: the selection, the bookmarks and the cursor.
void paintOverlay(QPainter& painter, const Scene& scene, const Theme& theme, CursorLine cursor);

} // namespace tickscope
