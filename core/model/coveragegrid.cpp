#include "model/coveragegrid.h"

#include <bit>
#include <cmath>

namespace tickscope {

CoverageGrid::CoverageGrid(const SpanRange<>& spans)
    : m_origin(spans.front().start)
{
    constexpr std::size_t spansPerCell = 6;
    constexpr std::size_t mostCellsOfCoarsest = 64;
    const auto extent = std::uint64_t(spans.back().end - m_origin);
    const int shift = int(std::bit_width(extent / (spans.size() / spansPerCell)));
    Level level{shift, std::vector<Cell>((extent >> shift) + 1)};
    spans.forEach([&](const Span& span) {
        const Nanos start = span.start - m_origin;
        const Nanos end = std::max(span.end - m_origin, start + 1);
        for (Nanos from = start; from < end;) {
            const Nanos cell = from >> shift;
            const Nanos to = std::min(end, (cell + 1) << shift);
            level.cells[std::size_t(cell)].add({float(to - from), float(end - start), span.value});
            from = to;
        }
    });
    m_levels.push_back(std::move(level));

    while (m_levels.back().cells.size() > mostCellsOfCoarsest) {
        const Level& fine = m_levels.back();
        Level coarse{fine.shift + 1, std::vector<Cell>((fine.cells.size() + 1) / 2)};
        for (std::size_t i = 0; i < fine.cells.size(); ++i)
            coarse.cells[i / 2].add(fine.cells[i]);
        m_levels.push_back(std::move(coarse));
    }
}

const CoverageGrid::Level* CoverageGrid::levelFor(double nanosPerPixel) const
{
    const int index = std::ilogb(nanosPerPixel) - m_levels.front().shift;
    return index < 0 ? nullptr : &m_levels[std::min(std::size_t(index), m_levels.size() - 1)];
}

} // namespace tickscope
