#include "firmware/frames/framerows.h"

#include "base/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

namespace tickscope::frames {

namespace {

constexpr RowKind framesRow{"frames"};

Nanos nanosOf(double seconds)
{
    return std::llround(std::clamp(seconds * 1e9, -double(limits::nanos) / 2, double(limits::nanos) / 2));
}

std::string titleOf(const Span& frame)
{
    const auto number = FrameSpan::from(frame).number;
    return number ? fmt::format("frame {}", *number) : "frame";
}

} // namespace

FrameRows::FrameRows(TraceBuilder& trace)
    : m_trace(trace)
    , m_times(trace.addCounter())
    , m_frames(trace.addTrack<FrameSpan>())
    , m_timeRow(trace.addRow(
          {.kind = rowkind::counter, .name = "frame time", .counter = &m_times, .unit = ValueUnit::Nanoseconds}))
{
    const auto describe = [](const Span& frame) {
        return Description{.title = titleOf(frame), .eventHint = "\"frame\""};
    };
    const Legend* legend =
        trace.addLegend({.colourName = [](std::uint32_t) { return "frame"; }, .label = titleOf, .describe = describe});
    trace.addRow({.kind = framesRow, .name = "frames", .layers = {{&m_frames.untyped(), legend}}});
}

void FrameRows::addFrames(const Recording& recording)
{
    const NameId name = m_trace.names().intern("frame");
    std::vector<FrameSpan> frames;
    for (const Row& row : m_trace.draft().rows) {
        if (!row.calls)
            continue;
        for (std::size_t number = 0; number < row.calls->size(); ++number) {
            const Call call = row.calls->call(number);
            if (call.name == name && call.complete)
                frames.push_back({{call.start, call.end}});
        }
    }
    std::ranges::stable_sort(frames, {}, &Interval::start);

    // A header gives its part's start to the microsecond.
    constexpr Nanos rounding = 1000;
    auto part = recording.parts.begin();
    std::int64_t within = 0;
    for (FrameSpan& frame : frames) {
        while (part + 1 != recording.parts.end() && nanosOf((part + 1)->startSeconds) - rounding <= frame.start) {
            ++part;
            within = 0;
        }

        if (part->firstFrame)
            frame.number = std::uint32_t(*part->firstFrame + within);
        ++within;
        m_frames.append(frame);
        m_times.append(frame.start, double(frame.duration()));
    }
}

void FrameRows::addGaps(const Recording& recording)
{
    SpanTrack& gaps = m_trace.addSpans();
    std::int64_t previousNumber = 0;
    Nanos previousEnd = 0;
    for (const Part& part : recording.parts) {
        const TimeRange between{previousEnd, nanosOf(part.startSeconds)};
        const bool followsMissingPart = part.number > previousNumber + 1;
        if (followsMissingPart && between.length() > 0) {
            gaps.append({between.begin, between.end});
            m_trace.extendRange(between);
        }

        previousNumber = part.number;
        previousEnd = nanosOf(part.startSeconds + part.seconds);
    }

    const Legend* legend = m_trace.addPlainLegend(SpanStyle::Gap, "missing part");
    for (Row& row : m_trace.draft().rows) {
        if (!gaps.empty() && !row.isGroup())
            row.layers.push_back({&gaps, legend});
    }
}

void FrameRows::fill(Recording& recording)
{
    addFrames(recording);
    addGaps(recording);
    for (const FrameSpan& frame : m_frames.all())
        recording.frameLocations.push_back({frame.range(), m_timeRow});
    for (WorstFrame& worst : recording.worstFrames)
        locate(worst, recording);
}

void FrameRows::locate(WorstFrame& worst, Recording& recording)
{
    // The summary has the start to the millisecond, which is all there is for a frame whose events are lost.
    constexpr Nanos rounding = 1'000'000;
    const TimeRange stated{nanosOf(worst.atSeconds), nanosOf(worst.atSeconds + std::max(0.0, worst.frameMs) / 1000)};
    const auto isTheOne = [&](const FrameSpan& frame) {
        if (frame.number)
            return *frame.number == worst.frame;
        return std::abs(frame.start - stated.begin) <= rounding && std::abs(frame.end - stated.end) <= rounding;
    };

    const auto frame = m_frames.all().findIf(isTheOne);
    worst.location = {frame ? frame->range() : stated, m_timeRow};
    if (!frame) {
        m_times.append(stated.begin, double(stated.length()));
        recording.frameLocations.push_back(*worst.location);
    }
    m_trace.extendRange(worst.location->range);
}

} // namespace tickscope::frames
