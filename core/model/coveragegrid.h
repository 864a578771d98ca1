#pragma once

#include "model/spantrack.h"

#include <algorithm>
#include <cstdint>

namespace tickscope {

/// A track's spans summed up on power-of-two grids of time, each half as fine as the one before, so that a
/// zoomed-out row is drawn by reading a cell or two per pixel, in order. It serves pixels only: tables stay exact.
class CoverageGrid {
public:
    static constexpr std::size_t worthwhileFrom = 1024;

    struct Cell {
        /// Above 0 wherever there is a span, even one of no length.
        float covered = 0;
        float longest = 0;
        /// The Span::value of the longest span, which gives the cell its colour.
        std::uint32_t value = 0;

        void add(const Cell& other)
        {
            covered += other.covered;
            // Without a branch, which would go either way at random.
            value ^= (value ^ other.value) & (0 - std::uint32_t(other.longest > longest));
            longest = std::max(longest, other.longest);
        }
    };

    struct Level {
        int shift = 0;
        std::vector<Cell> cells;
    };

    explicit CoverageGrid(const SpanRange<>& spans);

    Nanos origin() const { return m_origin; }
    /// The coarsest level whose cells are no longer than a pixel; null if even the finest are.
    const Level* levelFor(double nanosPerPixel) const;

private:
    Nanos m_origin;
    std::vector<Level> m_levels;
};

} // namespace tickscope
