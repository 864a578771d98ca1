#include "firmware/frames/framerows.h"

#include "base/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

namespace tickscope::frames {

namespace {

constexpr std::uint32_t unnumbered = 0xffffffff;

Nanos nanosOf(double seconds)
{
    return std::llround(std::clamp(seconds * 1e9, -double(limits::nanos) / 2, double(limits::nanos) / 2));
}

std::string titleOf(const Span& frame)
{
    return frame.detail == unnumbered ? "frame" : fmt::format("frame {}", frame.detail);
}

} // namespace

FrameRows::FrameRows(Trace& trace)
    : m_trace(trace)
    , m_times(trace.addCounter())
    , m_frames(trace.addSpans())
    , m_timeRow(trace.addRow({.kind = rowkind::counter, .name = "frame time", .counter = &m_times, .unit = "ns"}))
{
    const auto describe = [](const Span& frame) {
        return Description{.title = titleOf(frame), .eventHint = "\"frame\""};
    };
    const Legend* legend =
        trace.addLegend({.colourName = [](std::uint32_t) { return "frame"; }, .label = titleOf, .describe = describe});
    trace.addRow({.kind = "frames", .name = "frames", .layers = {{&m_frames, legend}}});
}

void FrameRows::addFrames(const Recording& recording)
{
    const NameId name = m_trace.names.intern("frame");
    for (const Row& row : m_trace.rows) {
        for (std::size_t index = 0; row.calls && index < row.calls->calls().size(); ++index) {
            if (const Call& call = row.calls->calls()[index]; call.name == name && call.complete)
                m_frames.append({call.start, call.end});
        }
    }
    Column<Span>& frames = m_frames.editableSpans();
    std::ranges::stable_sort(frames, {}, &Span::start);

    // A header gives its part's start to the microsecond.
    constexpr Nanos rounding = 1000;
    auto part = recording.parts.begin();
    std::int64_t within = 0;
    for (Span& frame : frames) {
        for (; part + 1 != recording.parts.end() && nanosOf((part + 1)->startSeconds) - rounding <= frame.start; ++part)
            within = 0;
        frame.detail = part->firstFrame ? std::uint32_t(*part->firstFrame + within++) : unnumbered;
        m_times.append(frame.start, double(frame.duration()));
    }
}

void FrameRows::addGaps(const Recording& recording)
{
    SpanTrack& gaps = m_trace.addSpans();
    const Part* previous = nullptr;
    for (const Part& part : recording.parts) {
        const TimeRange between{previous ? nanosOf(previous->startSeconds + previous->seconds) : 0,
                                nanosOf(part.startSeconds)};
        if (part.number > (previous ? previous->number : 0) + 1 && between.length() > 0) {
            gaps.append({between.begin, between.end});
            m_trace.extendRange(between);
        }

        previous = &part;
    }

    const Legend* legend = m_trace.addPlainLegend(SpanStyle::Gap, "missing part");
    for (Row& row : m_trace.rows) {
        if (!gaps.empty() && !row.isGroup())
            row.layers.push_back({&gaps, legend});
    }
}

void FrameRows::fill(Recording& recording)
{
    addFrames(recording);
    addGaps(recording);
    for (const Span& frame : m_frames.spans())
        recording.frameLocations.push_back({frame.range(), m_timeRow});
    for (WorstFrame& worst : recording.worstFrames) {
        // The summary has the start to the millisecond, which is all there is for a frame whose events are lost.
        constexpr Nanos rounding = 1'000'000;
        const TimeRange stated{nanosOf(worst.atSeconds),
                               nanosOf(worst.atSeconds + std::max(0.0, worst.frameMs) / 1000)};
        const auto* frame = std::ranges::find_if(m_frames.spans(), [&](const Span& span) {
            return span.detail != unnumbered
                     ? span.detail == worst.frame
                     : std::abs(span.start - stated.begin) <= rounding && std::abs(span.end - stated.end) <= rounding;
        });
        worst.location = {frame == m_frames.spans().end() ? stated : frame->range(), m_timeRow};
        if (frame == m_frames.spans().end()) {
            m_times.append(stated.begin, double(stated.length()));
            recording.frameLocations.push_back(*worst.location);
        }
        m_trace.extendRange(worst.location->range);
    }
}

} // namespace tickscope::frames
