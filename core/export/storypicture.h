#pragma once

#include "table/explanation.h"
#include "timeline/colouring.h"

#include <string>

namespace tickscope {

/// Whether a picture has the story's headline above it, or stands beneath it in a page.
enum class Caption : std::uint8_t { Included, LeftOut };

/// False if the story is on none of its trace's own rows, as the span of a user's pair is.
bool hasPicture(const Story& story);

/// Draws the rows that are involved around the story's time, with a legend, on white. It is plain SVG 1.2 Tiny, which
/// a browser and Qt draw alike. The text is empty if the story has no picture.
std::string storySvg(const Story& story, const Colouring& colouring, Caption caption);

} // namespace tickscope
