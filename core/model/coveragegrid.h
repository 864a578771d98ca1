#pragma once

#include "model/spantrack.h"

#include <cstdint>
#include <vector>

namespace tickscope {

/// What a stretch of a track looks like from afar.
struct GridCell {
    static constexpr std::uint8_t full = 255;

    /// From 0 to `full`. It is above 0 wherever there is a span, even one of no length.
    std::uint8_t coverage = 0;

    /// The Span::value of the longest span, which gives the cell its colour.
    std::uint32_t value = 0;
};

template <>
struct Packing<GridCell> {
    using Numbers = std::array<std::int64_t, 2>;

    static Numbers numbersOf(const GridCell& cell) { return {cell.coverage, std::int32_t(cell.value)}; }
    static GridCell itemOf(const Numbers& numbers) { return {std::uint8_t(numbers[0]), std::uint32_t(numbers[1])}; }
};

/// A track's spans summed up on power-of-two grids of time, each half as fine as the one before, so that a
/// zoomed-out row is drawn by reading a cell or two per pixel, in order. It serves pixels only: tables stay exact.
class CoverageGrid {
public:
    static constexpr std::size_t worthwhileFrom = 1024;

    struct Level {
        int shift = 0;
        PackedColumn<GridCell> cells;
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
