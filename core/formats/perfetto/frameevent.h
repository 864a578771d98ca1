#pragma once

#include "model/displayframes.h"

#include <optional>
#include <string_view>

namespace tickscope::perfetto {

/// The begin or the end of a frame of Android's frame timeline. It points into the packet's bytes.
struct FrameEvent {
    /// Throws Malformed.
    explicit FrameEvent(std::string_view payload);

    /// "expected_frame", "actual_frame" or "frame_end".
    std::string_view type() const;

    /// False for a kind of event that we do not know, which then has nothing else.
    bool isKnown = false;
    /// An end has that of its begin.
    std::uint64_t cookie = 0;
    /// Unset for an end. It lacks its times, its layer and its row.
    std::optional<DisplayFrame> begun;
    /// Unset for a frame of the display.
    std::optional<std::string_view> layer;
};

} // namespace tickscope::perfetto
