#pragma once

#include "firmware/frames/recording.h"
#include "model/trace.h"

namespace tickscope::frames {

/// The rows that the events alone do not give. They come first, so they are added before the events' own.
class FrameRows {
public:
    explicit FrameRows(Trace& trace);

    /// Once the events' rows are there: numbers the frames, locates the worst, and shows missing parts as gaps.
    void fill(Recording& recording);

private:
    void addFrames(const Recording& recording);
    void addGaps(const Recording& recording);

    Trace& m_trace;
    CounterTrack& m_times;
    SpanTrack& m_frames;
    RowId m_timeRow;
};

} // namespace tickscope::frames
