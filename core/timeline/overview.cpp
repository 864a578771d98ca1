#include "timeline/overview.h"

namespace tickscope {

std::vector<float> loadProfile(const Trace& trace, const PixelScale& scale)
{
    std::vector<float> load(std::size_t(scale.width()));
    std::vector<PixelRun> runs;
    float full = 0;
    for (const Row& row : trace.rows) {
        if (!row.showsLoad || (row.calls ? row.calls->lanes().empty() : row.layers.empty()))
            continue;
        sampleSpans(row.calls ? row.calls->lanes().front() : *row.layers.front().track, scale, runs);
        for (const PixelRun& run : runs) {
            for (int x = run.left; x < run.right; ++x)
                load[std::size_t(x)] += run.coverage;
        }
        ++full;
    }
    if (full == 0) {
        for (int x = 0; x < scale.width(); ++x) {
            const auto [first, last] = trace.events.indexesIn({scale.timeAt(x), scale.timeAt(x + 1)});
            full = std::max(full, load[std::size_t(x)] = float(last - first));
        }
    }
    for (float& value : load)
        value = full > 0 ? value / full : 0;
    return load;
}

} // namespace tickscope
