#pragma once

#include "model/countertrack.h"
#include "model/coveragegrid.h"

#include <cmath>
#include <optional>
#include <span>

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

/// What a pixel column holds of the spans that are too thin to be drawn apart.
struct ThinColumn {
    static constexpr int fullBits = 12;
    static constexpr int full = 1 << fullBits;

    int x;
    /// From 0 (only ticks) to `full`.
    int coverage;
    /// That of the longest.
    std::uint32_t value;

    PixelRun toRun() const { return {x, x + 1, float(coverage) / full, value}; }
};

/// What a track looks like, found at a cost that follows the pixels. One serves for many tracks, with the same memory.
class TrackPixels {
public:
    void sample(const SpanTrack& track, const PixelScale& scale);

    /// Each goes from left to right. A thin column may lie on the first of a wide span's, and is drawn over it.
    std::span<const PixelRun> wide() const { return m_wide; }
    std::span<const ThinColumn> thin() const { return std::span(m_thin).first(m_thinCount); }

private:
    void sampleGrid(Nanos origin, const CoverageGrid::Level& level, const PixelScale& scale);
    void sampleEach(const SpanTrack& track, SpanRange<> spans, const PixelScale& scale);

    std::vector<PixelRun> m_wide;
    std::vector<ThinColumn> m_thin;
    std::size_t m_thinCount = 0;
    /// The cells in view, and where those of each column end.
    std::vector<GridCell> m_cells;
    std::vector<int> m_columnEnds;
};

/// The same as runs that do not overlap, from left to right.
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
