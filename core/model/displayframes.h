#pragma once

#include "model/row.h"

#include <optional>
#include <string>
#include <vector>

namespace tickscope {

/// An app's or the display's work for one refresh: either the time that the compositor allowed it, or the time that it
/// took.
struct DisplayFrame {
    /// A frame whose end is missing has no length.
    TimeRange range;
    /// An expected frame and its actual one share this. Android also puts it into the names of the frame's calls.
    std::int64_t token = 0;
    /// For an app's frame, the token of the display's frame that showed it.
    std::int64_t displayToken = 0;
    std::int64_t pid = 0;
    /// Unset for a frame of the display.
    std::optional<NameId> layer;
    /// Android's bits for why it was late. 1 says that it was not.
    std::uint32_t jank = 0;
    /// For an actual frame, the places among all frames of its expected one, and of the display's that showed it.
    std::optional<std::uint32_t> expected;
    std::optional<std::uint32_t> shownBy;
    RowId row = 0;
    bool isActual = false;
    bool isMatched = false;

    bool isJanky() const { return jank > 1; }
    /// "the app was late, and it was dropped".
    std::string describeJank() const;
};

/// The records of a trace that has Android's frame timeline.
struct DisplayFrames {
    /// In order of their starts.
    std::vector<DisplayFrame> all;

    /// Null for an index that is unset.
    const DisplayFrame* at(std::optional<std::uint32_t> index) const { return index ? &all[*index] : nullptr; }
};

} // namespace tickscope
