#pragma once

#include "base/column.h"
#include "base/time.h"

#include <memory>
#include <span>
#include <vector>

namespace tickscope {

/// A tick is a span of no length.
struct Span {
    Nanos start = 0;
    Nanos end = 0;
    /// What the span is, and so its colour: a thread, a name. The track's Legend gives the meaning.
    std::uint32_t value = 0;
    /// What only its label and its details need.
    std::uint32_t detail = 0;

    Nanos duration() const { return end - start; }
    TimeRange range() const { return {start, end}; }
};

class CoverageGrid;

/// Spans in time order that do not overlap, with what makes range questions cost O(log n).
/// Append, then finish() once, and only then ask.
/// Each has a cache line to itself, as two threads append to neighbours.
class alignas(64) SpanTrack {
public:
    SpanTrack();
    SpanTrack(SpanTrack&&) noexcept;
    SpanTrack& operator=(SpanTrack&&) noexcept;
    ~SpanTrack();

    void append(const Span& span) { m_spans.append(span); }
    void appendTick(Nanos time, std::uint32_t value = 0, std::uint32_t detail = 0)
    {
        append({time, time, value, detail});
    }
    /// Extends the last span instead, where the two meet. Spans must come in order of their start.
    void appendMerging(const Span& span);
    /// For repairs before finish().
    Column<Span>& editableSpans() { return m_spans; }
    /// Sorts by start, and cuts each span where the next begins. Returns whether there was anything to do.
    bool repairOrder();
    void finish();

    const Column<Span>& spans() const { return m_spans; }
    bool empty() const { return m_spans.empty(); }
    std::size_t size() const { return m_spans.size(); }
    const Span& operator[](std::size_t index) const { return m_spans[index]; }

    /// The spans with at least one instant in the range.
    std::span<const Span> touching(TimeRange range) const;
    std::span<const Span> beginningIn(TimeRange range) const;
    /// Whether a span overlaps the range by more than touching its edge.
    bool cutsInto(TimeRange range) const;
    /// The last span that contains the time.
    const Span* at(Nanos time) const;
    /// How much of the range the spans cover.
    Nanos timeIn(TimeRange range) const;
    Nanos total() const { return m_total; }
    /// The summed duration of the spans before this index.
    Nanos timeBefore(std::size_t index) const;

    /// Null for a track so short that drawing it span by span is as fast.
    const CoverageGrid* grid() const { return m_grid.get(); }

private:
    /// Gives up, and returns false, at two spans that overlap.
    bool sumUp();

    Column<Span> m_spans;
    Column<Nanos> m_sampledSums;
    Nanos m_total = 0;
    std::unique_ptr<CoverageGrid> m_grid;
};

/// Deals spans that may overlap into as few tracks as hold them. The tracks are not finished.
std::vector<SpanTrack> packIntoLanes(Column<Span> spans);

/// The time that any of the spans covers, as a finished track.
SpanTrack unite(Column<Span> spans);

} // namespace tickscope
