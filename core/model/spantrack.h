#pragma once

#include "base/column.h"
#include "model/span.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <vector>

/// This file and its source are all the code that knows how spans are stored. Readers get spans by value.
namespace tickscope {

/// A place in a track: at one of its spans, or just past the last. It is also a bidirectional iterator.
template <typename Item = Span>
class SpanCursor {
public:
    using iterator_concept = std::bidirectional_iterator_tag;
    using value_type = Item;
    using difference_type = std::ptrdiff_t;

    SpanCursor() = default;

    template <typename Other>
    explicit SpanCursor(const SpanCursor<Other>& other)
        : SpanCursor(*other.m_spans, other.m_index)
    {
    }

    [[gnu::always_inline]] Item operator*() const { return Item::from((*m_spans)[m_index]); }

    bool atStart() const { return m_index == 0; }
    bool atEnd() const { return m_index == m_spans->size(); }

    /// How many spans come before it.
    std::size_t index() const { return m_index; }

    /// Moves on to the first span that begins at or after the time, in O(log distance). It never moves back.
    void seek(Nanos time) { m_index = m_spans->seek(time, m_index); }

    SpanCursor next(std::size_t count = 1) const { return {*m_spans, m_index + count}; }
    SpanCursor previous() const { return {*m_spans, m_index - 1}; }

    SpanCursor& operator++() { return *this = next(); }
    SpanCursor& operator--() { return *this = previous(); }
    SpanCursor operator++(int) { return (++*this).previous(); }
    SpanCursor operator--(int) { return (--*this).next(); }
    bool operator==(const SpanCursor& other) const { return m_index == other.m_index; }

private:
    friend class SpanTrack;
    template <typename Other>
    friend class SpanCursor;
    template <typename Other>
    friend class SpanRange;

    SpanCursor(const PackedColumn<Span>& spans, std::size_t index)
        : m_spans(&spans)
        , m_index(index)
    {
    }

    const PackedColumn<Span>* m_spans = nullptr;
    std::size_t m_index = 0;
};

/// The spans from one cursor up to another.
template <typename Item = Span>
class SpanRange {
public:
    SpanRange(SpanCursor<Item> first, SpanCursor<Item> end)
        : m_first(first)
        , m_end(end)
    {
    }

    template <typename Other>
    explicit SpanRange(const SpanRange<Other>& other)
        : m_first(other.begin())
        , m_end(other.end())
    {
    }

    SpanCursor<Item> begin() const { return m_first; }
    SpanCursor<Item> end() const { return m_end; }
    std::size_t size() const { return m_end.index() - m_first.index(); }
    bool empty() const { return m_first == m_end; }
    Item front() const { return *m_first; }
    Item back() const { return *m_end.previous(); }

    /// Each takes as many as there are, if that is fewer.
    SpanRange first(std::size_t count) const { return {m_first, m_first.next(std::min(count, size()))}; }
    SpanRange after(std::size_t count) const { return {first(count).end(), m_end}; }

    /// Calls `visit(const Item&)` for each, faster than a loop.
    template <typename Visitor>
    void forEach(Visitor visit) const
    {
        m_first.m_spans->forEach(m_first.index(), m_end.index(), [&](const Span& span) { visit(Item::from(span)); });
    }

    template <typename Predicate>
    std::optional<Item> findIf(Predicate accepts) const
    {
        const auto found = std::ranges::find_if(m_first, m_end, accepts);
        return found == m_end ? std::nullopt : std::optional(*found);
    }

private:
    SpanCursor<Item> m_first;
    SpanCursor<Item> m_end;
};

class CoverageGrid;

/// Spans in time order that do not overlap, with what makes range questions cost O(log n).
/// Append, then finish() once, and only then ask for sums.
/// Each has a cache line to itself, as two threads append to neighbours.
class alignas(64) SpanTrack {
public:
    SpanTrack();
    SpanTrack(SpanTrack&&) noexcept;
    SpanTrack& operator=(SpanTrack&&) noexcept;
    ~SpanTrack();

    void append(const Span& span) { m_spans.append(span); }
    void appendTick(Nanos time, std::uint32_t value = 0) { append({time, time, value}); }

    /// Extends the last span instead, where the two meet. Spans must come in order of their start.
    void appendMerging(const Span& span);

    /// These are for repairs before finish().
    void replace(SpanCursor<> at, const Span& span);
    void removeFrom(SpanCursor<> first) { m_spans.truncate(first.index()); }

    template <typename Predicate>
    void removeIf(Predicate isUnwanted)
    {
        PackedColumn<Span> kept;
        all().forEach([&](const Span& span) {
            if (!isUnwanted(span))
                kept.append(span);
        });
        m_spans = std::move(kept);
    }

    /// Sorts by start, and cuts each span where the next begins. Returns whether there was anything to do.
    bool repairOrder();
    void finish();

    /// The same, for one of many tracks of which perhaps none will be drawn.
    void finishWithoutGrid();

    bool empty() const { return m_spans.empty(); }
    std::size_t size() const { return m_spans.size(); }
    SpanRange<> all() const { return {cursorAt(0), cursorAt(size())}; }

    /// At the first span that begins at or after the time.
    SpanCursor<> seek(Nanos time) const;

    /// The spans with at least one instant in the range.
    SpanRange<> touching(TimeRange range) const;
    SpanRange<> beginningIn(TimeRange range) const;

    /// Whether a span overlaps the range by more than touching its edge.
    bool cutsInto(TimeRange range) const;

    /// The last span that contains the time.
    std::optional<Span> at(Nanos time) const;

    /// How much of the range the spans cover.
    Nanos timeIn(TimeRange range) const;

    /// The summed duration of some of this track's spans, however many they are.
    Nanos timeOf(const SpanRange<>& spans) const;
    Nanos total() const { return m_total; }

    /// Null for a track so short that drawing it span by span is as fast. After finishWithoutGrid(), the first call
    /// makes it, in a step for each span.
    const CoverageGrid* grid() const;

    /// Makes the next append() faster, if that comes a little later.
    void prefetchEnd() const { m_spans.prefetchEnd(); }

private:
    struct Summary;

    SpanCursor<> cursorAt(std::size_t index) const { return {m_spans, index}; }

    /// From the cursor up to the first span that begins after the time.
    SpanRange<> until(SpanCursor<> first, Nanos time) const;
    Nanos timeBefore(std::size_t index) const;

    /// Gives up, and returns false, at two spans that overlap.
    bool sumUp();

    PackedColumn<Span> m_spans;
    Nanos m_total = 0;

    /// Null for a track of less than one block.
    std::unique_ptr<Summary> m_summary;
};

/// How much of the range both tracks cover. It takes a step for each of their spans there.
Nanos timeInBoth(const SpanTrack& first, const SpanTrack& second, TimeRange range);

/// Deals spans that may overlap into as few tracks as hold them. The tracks are not finished.
std::vector<SpanTrack> packIntoLanes(Column<Span> spans);

/// The time that any of the spans covers, as a finished track.
SpanTrack unite(Column<Span> spans);

/// The same of tracks, which are not unpacked for it. The result is finished, but has no grid yet.
SpanTrack uniteTracks(const std::vector<const SpanTrack*>& tracks);

} // namespace tickscope
