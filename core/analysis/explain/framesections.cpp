#include "analysis/explain/framesections.h"

#include "analysis/explain/sections.h"
#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace tickscope {
namespace {

using Part = Explanation::Part;

/// Any frame begins a little after it is due, as its thread must first be woken.
constexpr Nanos lateStartFrom = 1'000'000;

bool isOfProcess(const Trace& trace, RowId row, std::int64_t pid)
{
    for (std::optional<RowId> at = row; at; at = trace.rows[*at].parent) {
        if (const auto process = trace.rows[*at].processId)
            return process == pid;
    }

    return false;
}

/// As in "Choreographer#doFrame 1234".
bool hasWord(std::string_view name, std::string_view word)
{
    return contains(name, word) && std::ranges::count(split(name, ' '), word) > 0;
}

/// Of the complete calls of the frame's process that touch it, the longest first. The calls within a chosen one may be
/// chosen too, so each row's search ends at the first depth that has any.
std::vector<Location> findOutermostCalls(const Query& query, const DisplayFrame& frame,
                                         const std::function<bool(const Row&, const CallSpan&)>& isChosen)
{
    const Trace& trace = query.trace;
    std::vector<Location> found;
    for (RowId row = 0; row < trace.rows.size(); ++row) {
        const CallTrack* calls = trace.rows[row].calls;
        if (!calls || !isOfProcess(trace, row, frame.pid))
            continue;

        const std::size_t ofOtherRows = found.size();
        for (std::uint32_t depth = 0; depth < calls->lanes().size() && found.size() == ofOtherRows; ++depth) {
            query.progress.throwIfCancelled();
            for (const CallSpan& span : SpanRange<CallSpan>(calls->lanes()[depth].touching(frame.range))) {
                if (span.duration() > 0 && calls->call(span.call).complete && isChosen(trace.rows[row], span))
                    found.push_back({span.range(), row, depth});
            }
        }
    }

    std::ranges::stable_sort(found, std::greater(), [](const Location& call) { return call.range.length(); });
    return found;
}

std::vector<Location> findCallsOfMainThread(const Query& query, const DisplayFrame& frame)
{
    return findOutermostCalls(query, frame, [&](const Row& row, const CallSpan& call) {
        return row.pid == frame.pid && frame.range.contains(call.start) && frame.range.contains(call.end);
    });
}

/// The location is that of a call which has a length, and so is the last to begin there.
CallSpan callAt(const Trace& trace, const Location& location)
{
    const CallTrack& calls = *trace.rows[*location.row].calls;
    const auto candidates = calls.lanes()[*location.depth].beginningIn({location.range.begin, location.range.begin});
    return CallSpan::from(candidates.back());
}

/// Adds the time that a call, and each call within it, spent outside its callees.
void addOwnTimes(const Trace& trace, const Location& outermost, std::map<std::string_view, Part>& byName)
{
    const CallTrack& calls = *trace.rows[*outermost.row].calls;
    const std::uint32_t first = callAt(trace, outermost).call;
    const std::uint32_t depth = calls.call(first).depth;

    std::vector<Part*> callers;
    for (std::uint32_t number = first; number < calls.size(); ++number) {
        const Call call = calls.call(number);
        if (number > first && call.depth <= depth)
            break;

        const Nanos duration = call.end - call.start;
        callers.resize(std::min<std::size_t>(callers.size(), call.depth - depth));
        if (!callers.empty())
            callers.back()->time -= duration;

        Part& part = byName[trace.names[call.name]];
        part.time += duration;
        if (!part.location || duration > part.location->range.length())
            part.location = Location{{call.start, call.end}, outermost.row, std::uint32_t(call.depth)};
        callers.push_back(&part);
    }
}

std::vector<Part> ownTimesIn(const Trace& trace, const std::vector<Location>& calls)
{
    std::map<std::string_view, Part> byName;
    for (const Location& call : calls)
        addOwnTimes(trace, call, byName);

    std::vector<Part> parts;
    for (auto& [name, part] : byName) {
        part.label = name;
        part.colourName = name;
        if (part.time > 0)
            parts.push_back(std::move(part));
    }

    std::ranges::stable_sort(parts, std::greater(), &Part::time);
    return parts;
}

Part partOfFrame(std::string label, const DisplayFrame& frame, const Trace& trace)
{
    return {.label = std::move(label),
            .time = frame.range.length(),
            .location = Location{frame.range, frame.row},
            .colourName = std::string(before(trace.rows[frame.row].name, " (lane "))};
}

Explanation::Section stepsOf(const Trace& trace, const DisplayFrame& frame, std::vector<Location> calls)
{
    const DisplayFrames& frames = *trace.records<DisplayFrames>();
    Explanation::Section section{.title = "Its steps"};
    if (const DisplayFrame* expected = frames.at(frame.expected))
        section.parts.push_back(partOfFrame("expected", *expected, trace));

    std::ranges::stable_sort(calls, {}, [](const Location& call) { return call.range.begin; });
    for (const Location& call : calls) {
        const std::string name(trace.names[callAt(trace, call).name]);
        section.parts.push_back({.label = fmt::format("{} on {}", name, trace.rows[*call.row].title()),
                                 .time = call.range.length(),
                                 .location = call,
                                 .colourName = name});
    }

    if (const DisplayFrame* shownBy = frames.at(frame.shownBy))
        section.parts.push_back(partOfFrame("the display's frame", *shownBy, trace));
    if (calls.empty())
        section.hint = "No call has this frame's token. The atrace categories gfx and view have those that do.";
    return section;
}

} // namespace

const DisplayFrame* findFrame(const Trace& trace, const Location& item)
{
    const auto* frames = trace.records<DisplayFrames>();
    if (!frames)
        return nullptr;

    const auto startOf = [](const DisplayFrame& frame) { return frame.range.begin; };
    for (const DisplayFrame& frame : std::ranges::equal_range(frames->all, item.range.begin, {}, startOf)) {
        if (frame.isActual && frame.isMatched && frame.row == item.row && frame.range == item.range)
            return &frame;
    }

    return nullptr;
}

std::string layerTitle(const Trace& trace, const DisplayFrame& frame)
{
    if (!frame.layer)
        return "the display";

    // Android puts this before the layer of a transaction, which nearly all are.
    Scanner scanner(trace.names[*frame.layer]);
    scanner.skip("TX - ");
    const std::string_view layer = scanner.rest();
    const std::size_t lastDot = contains(layer, "/") ? layer.find_last_of("./") : npos;
    return excerpt(lastDot == npos ? layer : layer.substr(lastDot + 1));
}

std::string describeFrame(const DisplayFrame& frame, const DisplayFrame* expected, TimeUnit unit)
{
    std::string text = "took " + formatDuration(frame.range.length(), unit);
    if (expected)
        text += ", against an expected " + formatDuration(expected->range.length(), unit);
    if (expected && frame.isJanky() && frame.range.end > expected->range.end)
        text += fmt::format(", and ended {} late", formatDuration(frame.range.end - expected->range.end, unit));
    if (frame.isJanky())
        text += ": " + frame.describeJank();
    return text;
}

std::vector<Location> findCallsOfFrame(const Query& query, const DisplayFrame& frame)
{
    const std::string token = std::to_string(frame.token);
    return findOutermostCalls(
        query, frame, [&](const Row&, const CallSpan& call) { return hasWord(query.trace.names[call.name], token); });
}

Explanation explainFrame(const Query& query, const DisplayFrame& frame, const std::vector<Location>& calls)
{
    const Trace& trace = query.trace;
    const DisplayFrames& frames = *trace.records<DisplayFrames>();
    const DisplayFrame* expected = frames.at(frame.expected);

    Explanation explanation;
    explanation.headline = fmt::format("Frame {} of {} {}.", frame.token, layerTitle(trace, frame),
                                       describeFrame(frame, expected, trace.unit));
    if (expected && frame.range.begin - expected->range.begin >= lateStartFrom)
        explanation.headline += fmt::format(" It began {} after it was due.",
                                            formatDuration(frame.range.begin - expected->range.begin, trace.unit));
    explanation.sections.push_back(stepsOf(trace, frame, calls));

    const std::vector<Location> work = calls.empty() ? findCallsOfMainThread(query, frame) : calls;
    const std::string whose = calls.empty() ? "main thread's calls meanwhile" : "calls";
    std::vector<Part> ownTimes = ownTimesIn(trace, work);
    if (!ownTimes.empty()) {
        explanation.headline +=
            fmt::format(" Of its {}, {} had the most time itself: {}.", whose, excerpt(ownTimes.front().label),
                        formatDuration(ownTimes.front().time, trace.unit));
        explanation.sections.push_back(
            {.title = fmt::format("Its {}, by their own time", whose), .parts = std::move(ownTimes), .isWhole = true});
    }

    if (expected)
        addToCast(explanation, expected->row);
    addToCast(explanation, frame.row);
    for (const Location& call : work)
        addToCast(explanation, call.row);
    if (const DisplayFrame* shownBy = frames.at(frame.shownBy))
        addToCast(explanation, shownBy->row);
    return explanation;
}

} // namespace tickscope
