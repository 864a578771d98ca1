#pragma once

#include "base/progress.h"
#include "model/spantrack.h"
#include "table/table.h"

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace tickscope {

/// The samples of a distribution, arranged to be marked on the timeline and stepped through.
struct SampleMarks {
    explicit SampleMarks(Distribution samples);

    /// Returns the marks at that depth of a row, and those that cover all its depths. Either is null if there are none.
    /// A row that is not of calls has only depth 0.
    std::array<const SpanTrack*, 2> tracksAt(RowId row, std::uint32_t depth) const;

    Distribution distribution;

    /// The time that any sample covers, in whichever row.
    SpanTrack united;

private:
    using RowAndDepth = std::pair<RowId, std::uint32_t>;

    /// Stands for the depth of a sample that has none of its own.
    static constexpr std::uint32_t everyDepth = 0xffffffff;

    std::map<RowAndDepth, SpanTrack> m_tracks;
};

/// Returns the first of `rows` whose distribution has a sample at the location.
std::optional<std::uint32_t> findRowWithSample(const Table& table, const std::vector<std::uint32_t>& rows,
                                               const Location& location, const Progress& progress);

} // namespace tickscope
