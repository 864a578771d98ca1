#include "analysis/explain/framesections.h"
#include "analysis/overlays/highlights.h"
#include "base/text.h"
#include "table/findings.h"

#include <fmt/format.h>

#include <map>

namespace tickscope {
namespace {

bool hasFrames(const Trace& trace)
{
    return trace.records<DisplayFrames>() != nullptr;
}

bool isShownIn(const DisplayFrame& frame, TimeRange range)
{
    return frame.isActual && frame.isMatched && reachesInto(frame.range, range);
}

std::vector<SlowItem> findJankyFrames(const Query& query)
{
    if (!hasFrames(query.trace))
        return {};

    std::vector<SlowItem> items;
    for (const DisplayFrame& frame : query.trace.records<DisplayFrames>()->all) {
        if (frame.isJanky() && isShownIn(frame, query.range))
            items.push_back({{frame.range, frame.row}});
    }

    return items;
}

struct Tally {
    std::int64_t frames = 0;
    std::int64_t janky = 0;
    const DisplayFrame* longest = nullptr;
};

Finding findingOf(std::string_view layer, const Tally& tally, const Trace& trace)
{
    const DisplayFrame& frame = *tally.longest;
    const DisplayFrame* expected = trace.records<DisplayFrames>()->at(frame.expected);
    const std::string_view verb = tally.janky == 1 ? "was janky. It" : "were janky. The longest";
    const std::string text = fmt::format("{} frames of {} {} {}.", countOf(tally.janky, tally.frames),
                                         layerTitle(trace, frame), verb, describeFrame(frame, expected, trace.unit));

    // Android also calls a frame janky that was quick, and only waited for its turn.
    const bool tookTooLong = !expected || frame.range.length() > expected->range.length();
    return {.urgency = tookTooLong ? Urgency::Limit : Urgency::Hint,
            .severity = double(frame.range.length()),
            .subject = std::string(layer),
            .text = text,
            .location = Location{frame.range, frame.row}};
}

std::vector<Finding> findJank(const Query& query)
{
    const Trace& trace = query.trace;
    std::map<std::string_view, Tally> byLayer;
    for (const DisplayFrame& frame : trace.records<DisplayFrames>()->all) {
        if (!isShownIn(frame, query.range))
            continue;

        Tally& tally = byLayer[frame.layer ? trace.names[*frame.layer] : "display"];
        ++tally.frames;
        if (!frame.isJanky())
            continue;
        ++tally.janky;
        if (!tally.longest || frame.range.length() > tally.longest->range.length())
            tally.longest = &frame;
    }

    std::vector<Finding> findings;
    for (const auto& [layer, tally] : byLayer) {
        if (tally.longest)
            findings.push_back(findingOf(layer, tally, trace));
    }

    return findings;
}

} // namespace

extern const HighlightRule jankHighlightRule{.find = findJankyFrames};

extern const FindingRule jankRule{
    .kind = "janky-frame", .title = "Janky frame", .sought = "janky frames", .canLook = hasFrames, .find = findJank};

} // namespace tickscope
