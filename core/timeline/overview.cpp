#include "timeline/overview.h"

#include <fmt/format.h>

namespace tickscope {

std::vector<Fact> describeTrace(const Trace& trace)
{
    const bool isTicks = trace.unit == TimeUnit::Ticks;
    const auto exact = [&](Nanos time) { return isTicks ? std::to_string(time) : formatScaled(time, 9); };
    std::vector<Fact> facts{{"file", trace.path}, {"format", trace.format}};
    if (trace.hasStamps) {
        facts.push_back({"range", fmt::format("{} to {} {}", exact(trace.range.begin), exact(trace.range.end),
                                              isTicks ? "ticks" : "s")});
        facts.push_back({"length", formatDuration(trace.range.length(), trace.unit)});
    } else {
        facts.push_back({"length", "not recorded"});
    }
    facts.push_back({"events", std::to_string(trace.events.size())});
    if (isTicks)
        facts.push_back({"clock", "has no unit, so times are in ticks; --clock-hz converts them"});
    if (!trace.hasStamps)
        facts.push_back({"time", trace.timeCaveat()});
    facts.insert(facts.end(), trace.facts.begin(), trace.facts.end());
    facts.push_back({"problems", std::to_string(trace.problems.total())});
    return facts;
}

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
