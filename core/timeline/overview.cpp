#include "timeline/overview.h"

#include <algorithm>

namespace tickscope {

namespace {

/// Null for a row that does not count towards the load.
const SpanTrack* loadTrackOf(const Row& row)
{
    if (!row.showsLoad)
        return nullptr;
    if (row.calls)
        return row.calls->lanes().empty() ? nullptr : &row.calls->lanes().front();
    return row.layers.empty() ? nullptr : row.layers.front().track;
}

/// Adds each row's coverage to the columns, and returns the number of rows.
float addCoverage(const Trace& trace, const PixelScale& scale, std::vector<float>& load)
{
    std::vector<PixelRun> runs;
    float rows = 0;
    for (const Row& row : trace.rows) {
        const SpanTrack* track = loadTrackOf(row);
        if (!track)
            continue;
        sampleSpans(*track, scale, runs);
        for (const PixelRun& run : runs) {
            for (int x = run.left; x < run.right; ++x)
                load[std::size_t(x)] += run.coverage;
        }
        ++rows;
    }
    return rows;
}

/// Sets each column to its number of events, and returns the greatest.
float countEvents(const Trace& trace, const PixelScale& scale, std::vector<float>& load)
{
    for (int x = 0; x < scale.width(); ++x) {
        const auto [first, last] = trace.events.indexesIn({scale.timeAt(x), scale.timeAt(x + 1)});
        load[std::size_t(x)] = float(last - first);
    }
    return std::ranges::max(load);
}

} // namespace

std::vector<float> loadProfile(const Trace& trace, const PixelScale& scale)
{
    std::vector<float> load(std::size_t(scale.width()));
    float full = addCoverage(trace, scale, load);
    if (full == 0)
        full = countEvents(trace, scale, load);

    for (float& value : load)
        value = full > 0 ? value / full : 0;
    return load;
}

} // namespace tickscope
