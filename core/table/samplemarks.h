#pragma once

#include "model/spantrack.h"
#include "table/table.h"

#include <array>
#include <cstdint>
#include <map>

namespace tickscope {

/// Samples to light up on the timeline and to step through.
struct SampleMarks {
    explicit SampleMarks(Distribution samples);

    /// What is lit at a level of a row; a row that is not of calls has level 0.
    std::array<const SpanTrack*, 2> tracksAt(RowId row, std::uint32_t depth) const;

    Distribution distribution;
    SpanTrack united;

private:
    static constexpr std::uint32_t everyDepth = 0xffffffff;

    std::map<std::pair<RowId, std::uint32_t>, SpanTrack> m_tracks;
};

/// The first of those rows of the table that has a sample there.
std::optional<std::uint32_t> findRowWithSample(const Table& table, const std::vector<std::uint32_t>& rows,
                                               const Location& location, const Progress& progress);

} // namespace tickscope
