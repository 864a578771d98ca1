#pragma once

#include "model/countertrack.h"
#include "model/spantrack.h"

#include <cmath>
#include <optional>

namespace tickscope {

/// Maps time to pixel columns and back.
class PixelScale {
public:
    PixelScale(TimeRange range, int width)
        : m_range(range)
        , m_width(std::max(1, width))
        , m_nanosPerPixel(double(std::max<Nanos>(1, range.length())) / m_width)
    {
    }

    TimeRange range() const { return m_range; }
    int width() const { return m_width; }
    double nanosPerPixel() const { return m_nanosPerPixel; }
    PixelScale shifted(Nanos by) const { return {m_range.shifted(by), m_width}; }

    /// Subtracts in integers first: a double cannot hold an epoch stamp to the nanosecond.
    double xOf(Nanos time) const { return double(saturatingSum(time, -m_range.begin)) / m_nanosPerPixel; }
    Nanos timeAt(double x) const
    {
        return m_range.begin + std::llround(std::clamp(x, 0.0, double(m_width)) * m_nanosPerPixel);
    }

private:
    TimeRange m_range;
    int m_width;
    double m_nanosPerPixel;
};

/// Pixel columns [left, right) that look the same.
struct PixelRun {
    int left = 0;
    int right = 0;
    /// How much of each column is covered, from 0 (only ticks) to 1.
    float coverage = 0;
    std::uint32_t value = 0;
    /// Set where the run is one span wider than a pixel, which can carry a label.
    std::optional<Span> span;
};

/// Replaces `runs` by what the track looks like, from left to right, at a cost that follows the pixels.
void sampleSpans(const SpanTrack& track, const PixelScale& scale, std::vector<PixelRun>& runs);

/// A column in which a counter changes.
struct CounterStep {
    int x = 0;
    /// Every value within the column, the one it was entered with included.
    ValueRange values;
    /// The value that holds until the next step; not a number if there is none.
    double last = 0;
};

void sampleCounter(const CounterTrack& track, const PixelScale& scale, std::vector<CounterStep>& steps);

} // namespace tickscope
