#include "analysis/overlays/highlights.h"

#include "analysis/kernel/thresholds.h"
#include "firmware/frames/recording.h"

#include <algorithm>

namespace tickscope {

const OptionSpec frameThresholdOption{.name = "frame-threshold",
                                      .type = OptionType::Microseconds,
                                      .label = "Frame threshold",
                                      .help =
                                          "Highlight a recording's frames that last longer than this many microseconds",
                                      .defaultValue = "16667"};

Highlights findHighlights(const Query& query)
{
    Highlights highlights;
    if (const auto* recording = query.trace.records<frames::Recording>()) {
        const auto threshold = query.options.duration(frameThresholdOption);
        std::ranges::copy_if(recording->frameLocations, std::back_inserter(highlights.all),
                             [&](const Location& frame) { return frame.range.length() > threshold; });
    }
    std::unordered_map<RowId, Column<Span>> byRow;
    if (isKernelTrace(query.trace)) {
        const kernel::Records& records = kernelRecords(query.trace);
        for (const auto& [span, duration] : findSlowInterrupts(query)) {
            highlights.all.push_back({span.range(), records.activities[span.value].row});
            if (const auto lane = records.cpus.at(kernel::CpuId(span.detail)).interruptRow)
                byRow[*lane].append(span);
        }
        const auto threshold =
            query.trace.unit == TimeUnit::Ticks ? std::nullopt : query.options.duration(wakeupThresholdOption);
        for (const kernel::Wakeup& wakeup :
             threshold ? records.wakeupsIn(query.range) : std::span<const kernel::Wakeup>()) {
            if (const auto delay = sufferedDelay(wakeup); delay && delay->length() > threshold)
                highlights.all.push_back({*delay, records.threads[wakeup.thread].row});
        }
    }
    query.progress.throwIfCancelled();
    std::ranges::stable_sort(highlights.all, {}, [](const Location& location) { return location.range.begin; });
    Column<Span> all;
    for (const Location& location : highlights.all) {
        all.append({location.range.begin, location.range.end});
        if (location.row)
            byRow[*location.row].append(all.back());
    }
    highlights.united = unite(std::move(all));
    for (auto& [row, spans] : byRow)
        highlights.byRow[row] = unite(std::move(spans));
    return highlights;
}

std::vector<const OptionSpec*> highlightOptions(const Trace& trace)
{
    if (trace.records<frames::Recording>())
        return {&frameThresholdOption};
    if (!isKernelTrace(trace) || trace.unit == TimeUnit::Ticks
        || std::ranges::none_of(kernelRecords(trace).activities, isInterrupt))
        return {};
    return {&irqThresholdOption, &softirqThresholdOption, &wakeupThresholdOption};
}

} // namespace tickscope
