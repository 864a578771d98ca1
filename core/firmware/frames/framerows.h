#pragma once

#include "firmware/frames/recording.h"
#include "model/tracebuilder.h"

namespace tickscope::frames {

/// One frame on the row of frames.
struct FrameSpan : Interval {
    /// Unset if its part's header does not say which frame the part begins with.
    std::optional<std::uint32_t> number;

    static FrameSpan from(const Span& span)
    {
        return {{span.start, span.end}, span.detail == unnumbered ? std::nullopt : std::optional(span.detail)};
    }

    Span toSpan() const { return {start, end, 0, number.value_or(unnumbered)}; }

private:
    static constexpr std::uint32_t unnumbered = 0xffffffff;
};

/// The rows that the events alone do not give. They come first, so they are added before the events' own.
class FrameRows {
public:
    explicit FrameRows(TraceBuilder& trace);

    /// Once the events' rows are there: numbers the frames, locates the worst, and shows missing parts as gaps.
    void fill(Recording& recording);

private:
    void addFrames(const Recording& recording);
    void locate(WorstFrame& worst, Recording& recording);
    void addGaps(const Recording& recording);

    TraceBuilder& m_trace;
    CounterTrack& m_times;
    Track<FrameSpan> m_frames;
    RowId m_timeRow;
};

} // namespace tickscope::frames
