#include "model/coveragegrid.h"

#include "base/branchless.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tickscope {

namespace {

/// A cell while it is summed up.
struct CellSum {
    float share = 0;
    /// Above 0 wherever there is a span.
    float longest = 0;
    std::uint32_t value = 0;

    void add(const CellSum& other)
    {
        share += other.share;
        value = choose(other.longest > longest, other.value, value);
        longest = std::max(longest, other.longest);
    }
};

/// Fills the levels a stretch at a time, so that no level is ever held unpacked.
class LevelFiller {
public:
    explicit LevelFiller(std::vector<CoverageGrid::Level>& levels)
        : m_levels(levels)
        , m_sums(levels.size(), std::vector<CellSum>(cellsAtOnce))
        , m_lastValues(levels.size())
    {
    }

    /// The cells must come in order.
    CellSum& finestCell(std::size_t index)
    {
        while (index >= m_levels.front().cells.size() + cellsAtOnce) [[unlikely]]
            pack(0, cellsAtOnce);
        return m_sums.front()[index % cellsAtOnce];
    }

    void finish(std::size_t finestCount)
    {
        std::size_t count = finestCount;
        for (std::size_t level = 0; level < m_levels.size(); ++level, count = (count + 1) / 2)
            pack(level, count - m_levels[level].cells.size());
    }

private:
    static constexpr std::size_t cellsAtOnce = 256;

    void pack(std::size_t level, std::size_t count)
    {
        PackedColumn<GridCell>& cells = m_levels[level].cells;
        const bool isCoarsest = level + 1 == m_levels.size();
        const std::size_t firstParent = cells.size() / 2 % cellsAtOnce;
        // An empty cell repeats the last value, and so takes no room for one of its own.
        std::uint32_t value = m_lastValues[level];
        for (std::size_t index = 0; index < count; ++index) {
            CellSum sum = std::exchange(m_sums[level][index], {});
            const int isUsed = int(sum.longest > 0);
            value = isUsed != 0 ? sum.value : value;
            // This rounds without a call of the maths library.
            const int coverage = (int(2 * sum.share * GridCell::full) + 1) / 2;
            cells.append({std::uint8_t(std::clamp(coverage, isUsed, int(GridCell::full))), value});

            sum.share /= 2;
            if (!isCoarsest)
                m_sums[level + 1][firstParent + index / 2].add(sum);
        }
        m_lastValues[level] = value;

        const bool fillsParents = count == cellsAtOnce && firstParent > 0;
        if (!isCoarsest && fillsParents)
            pack(level + 1, cellsAtOnce);
    }

    std::vector<CoverageGrid::Level>& m_levels;
    std::vector<std::vector<CellSum>> m_sums;
    std::vector<std::uint32_t> m_lastValues;
};

} // namespace

CoverageGrid::CoverageGrid(const SpanRange<>& spans)
    : m_origin(spans.front().start)
{
    constexpr std::size_t mostCellsOfCoarsest = 64;
    const auto extent = std::uint64_t(spans.back().end - m_origin);
    // The finest level has a span or two to a cell. Closer in, a frame must read every span, and that keeps them few.
    const int shift = int(std::bit_width(extent / spans.size()));
    m_levels.push_back({shift});
    while (extent >> m_levels.back().shift >= mostCellsOfCoarsest)
        m_levels.push_back({m_levels.back().shift + 1});

    LevelFiller filler(m_levels);
    const float sharePerNanosecond = std::ldexp(1.0F, -shift);
    spans.forEach([&](const Span& span) {
        const Nanos start = span.start - m_origin;
        const Nanos end = std::max(span.end - m_origin, start + 1);
        for (Nanos from = start; from < end;) {
            const Nanos cell = from >> shift;
            const Nanos to = std::min(end, (cell + 1) << shift);
            filler.finestCell(std::size_t(cell))
                .add({float(to - from) * sharePerNanosecond, float(end - start), span.value});
            from = to;
        }
    });
    const std::size_t finestCount = (extent >> shift) + 1;
    filler.finestCell(finestCount - 1);
    filler.finish(finestCount);
}

const CoverageGrid::Level* CoverageGrid::levelFor(double nanosPerPixel) const
{
    const int index = std::ilogb(nanosPerPixel) - m_levels.front().shift;
    return index < 0 ? nullptr : &m_levels[std::min(std::size_t(index), m_levels.size() - 1)];
}

} // namespace tickscope
