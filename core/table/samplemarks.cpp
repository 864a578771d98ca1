#include "table/samplemarks.h"

#include "base/column.h"

#include <algorithm>

namespace tickscope {

SampleMarks::SampleMarks(Distribution samples)
    : distribution(std::move(samples))
{
    Column<Span> all;
    std::map<RowAndDepth, Column<Span>> byRowAndDepth;
    for (const Distribution::Sample& sample : distribution.samples) {
        const auto& [range, row, depth] = sample.location;
        all.append({range.begin, range.end});
        if (row)
            byRowAndDepth[{*row, depth.value_or(everyDepth)}].append(all.back());
    }

    united = unite(std::move(all));
    for (auto& [rowAndDepth, spans] : byRowAndDepth)
        m_tracks[rowAndDepth] = unite(std::move(spans));
}

std::array<const SpanTrack*, 2> SampleMarks::tracksAt(RowId row, std::uint32_t depth) const
{
    const auto find = [&](std::uint32_t level) {
        const auto found = m_tracks.find({row, level});
        return found == m_tracks.end() ? nullptr : &found->second;
    };

    return {find(depth), find(everyDepth)};
}

std::optional<std::uint32_t> findRowWithSample(const Table& table, const std::vector<std::uint32_t>& rows,
                                               const Location& location, const Progress& progress)
{
    // A late wakeup begins before its wait, so only the ends are compared.
    const auto isThere = [&](const Distribution::Sample& sample) {
        return sample.location.row == location.row && sample.location.range.end == location.range.end;
    };

    for (const std::uint32_t row : rows) {
        progress.throwIfCancelled();
        const Distribution distribution = table.rows->distribution(row, progress);
        if (std::ranges::any_of(distribution.samples, isThere))
            return row;
    }
    return std::nullopt;
}

} // namespace tickscope
