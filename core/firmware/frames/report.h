#pragma once

#include "firmware/frames/recording.h"

#include <optional>
#include <string>

namespace tickscope {

/// The outputs of net_report.py.
struct FrameReport {
    const frames::Recording& recording;

    /// The window that the user chose, in seconds. The header mentions it, but the figures cover the whole recording.
    std::optional<double> from;
    std::optional<double> to;

    /// Lists the `top` scopes with the most time, and the worst frames.
    std::string text(std::size_t top) const;

    /// These three are ASCII, as net_report.py writes them.
    std::string summaryFile() const;
    std::string scopesCsv() const;
    std::string worstFramesCsv() const;
};

constexpr std::size_t defaultTopScopes = 40;

} // namespace tickscope
