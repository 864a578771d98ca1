#include "timeline/linelist.h"

#include <algorithm>

namespace tickscope {

namespace {

/// Keeps every position within an int.
constexpr int tallestLayout = 1 << 30;

std::uint64_t packed(RowReference row)
{
    return std::uint64_t(row.trace) << 32 | row.row;
}

} // namespace

const RowBand* RowLine::bandOf(RowId id) const
{
    const auto band = std::ranges::find(bands, id, &RowBand::row);
    return band == bands.end() ? nullptr : &*band;
}

void LineList::append(RowLine line)
{
    line.top = height();
    if (line.top > tallestLayout)
        return;
    if (const auto reference = line.reference())
        m_places[packed(*reference)] = m_lines.size();
    for (const RowBand& band : line.bands)
        m_places.try_emplace(packed({line.trace, band.row}), m_lines.size());
    m_lines.push_back(std::move(line));
}

void LineList::truncate(std::size_t count)
{
    while (m_lines.size() > count) {
        const RowLine& line = m_lines.back();
        if (const auto reference = line.reference())
            m_places.erase(packed(*reference));
        for (const RowBand& band : line.bands)
            m_places.erase(packed({line.trace, band.row}));
        m_lines.pop_back();
    }
}

std::span<const RowLine> LineList::between(int top, int bottom) const
{
    const auto first =
        std::ranges::upper_bound(m_lines, top, {}, [](const RowLine& line) { return line.top + line.height; });
    return {first, std::ranges::lower_bound(first, m_lines.end(), bottom, {}, &RowLine::top)};
}

const RowLine* LineList::find(RowReference row) const
{
    const auto found = m_places.find(packed(row));
    return found == m_places.end() ? nullptr : &m_lines[found->second];
}

} // namespace tickscope
