#include "analysis/explain/callsection.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace tickscope {

namespace {

struct FoundCall {
    RowId row = 0;
    Call call;
};

std::optional<FoundCall> findCallAt(const Trace& trace, RowId row, std::uint32_t depth, TimeRange range)
{
    const CallTrack* calls = trace.rows[row].calls;
    if (!calls || depth >= calls->lanes().size())
        return std::nullopt;

    const auto candidates = calls->lanes()[depth].beginningIn({range.begin, range.begin});
    const auto span = candidates.findIf([&](const Span& candidate) { return candidate.end == range.end; });
    return span ? std::optional(FoundCall{row, calls->call(CallSpan::from(*span).call)}) : std::nullopt;
}

std::optional<FoundCall> findCall(const Trace& trace, const Location& item)
{
    if (!item.row || *item.row >= trace.rows.size() || item.range.length() == 0)
        return std::nullopt;
    if (trace.rows[*item.row].calls)
        return findCallAt(trace, *item.row, item.depth.value_or(0), item.range);

    for (RowId row = 0; trace.rows[*item.row].counter && row < trace.rows.size(); ++row) {
        if (const auto found = findCallAt(trace, row, 0, item.range))
            return found;
    }
    return std::nullopt;
}

/// The time of its callees by name, each with its longest call. Empty if any is incomplete.
std::vector<Explanation::Part> calleesOf(const Trace& trace, const FoundCall& caller)
{
    const CallTrack& calls = *trace.rows[caller.row].calls;
    const std::uint32_t depth = caller.call.depth + 1U;
    if (depth >= calls.lanes().size())
        return {};

    std::map<std::string_view, Explanation::Part> byName;
    for (const Span& span : calls.lanes()[depth].beginningIn({caller.call.start, caller.call.end - 1})) {
        const Call callee = calls.call(CallSpan::from(span).call);
        if (!callee.complete)
            return {};

        Explanation::Part& part = byName[trace.names[callee.name]];
        part.time = saturatingSum(part.time, trace.callNanos(callee.duration));
        if (!part.location || span.duration() > part.location->range.length())
            part.location = Location{span.range(), caller.row, depth};
    }

    std::vector<Explanation::Part> parts;
    for (auto& [name, part] : byName) {
        part.label = name;
        part.colourName = name;
        parts.push_back(std::move(part));
    }
    return parts;
}

} // namespace

void addCallSection(Explanation& explanation, const Trace& trace, const Location& item)
{
    const auto found = trace.callTicksPerSecond ? findCall(trace, item) : std::nullopt;
    if (!found || !found->call.complete)
        return;

    std::vector<Explanation::Part> parts = calleesOf(trace, *found);
    const Nanos duration = trace.callNanos(found->call.duration);
    Nanos own = duration;
    for (const Explanation::Part& part : parts)
        own = saturatingSum(own, -part.time);

    // Callees that outlast their caller, beyond what rounding explains, do not make a whole.
    if (parts.empty() || own < -std::ssize(parts))
        return;
    if (own > 0)
        parts.push_back({.label = "its own code", .time = own, .style = SpanStyle::Tick});
    std::ranges::stable_sort(parts, std::greater(), &Explanation::Part::time);

    const std::string sentence =
        fmt::format("{} of {}", formatDuration(duration, trace.unit), trace.names[found->call.name]);
    explanation.sections.push_back(
        {.title = "What it called", .sentence = sentence, .parts = std::move(parts), .isWhole = true});
}

} // namespace tickscope
