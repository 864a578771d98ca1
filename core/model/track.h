#pragma once

#include "model/spantrack.h"

#include <optional>

namespace tickscope {

/// One of a trace's span tracks, with the type of its spans. SpanTrack describes the functions.
/// It cannot be copied, so a const one gives no way to change the track. One that has no track reads as empty.
template <typename Item = Span>
class Track {
public:
    Track() = default;
    explicit Track(SpanTrack& track)
        : m_track(&track)
    {
    }
    Track(Track&&) noexcept = default;
    Track& operator=(Track&&) noexcept = default;

    bool exists() const { return m_track != nullptr; }

    /// For a row's layer, and for code that needs only times.
    const SpanTrack& untyped() const { return m_track ? *m_track : noSpans(); }

    bool empty() const { return untyped().empty(); }
    std::size_t size() const { return untyped().size(); }
    SpanRange<Item> all() const { return SpanRange<Item>(untyped().all()); }
    SpanCursor<Item> seek(Nanos time) const { return SpanCursor<Item>(untyped().seek(time)); }
    SpanRange<Item> touching(TimeRange range) const { return SpanRange<Item>(untyped().touching(range)); }
    SpanRange<Item> beginningIn(TimeRange range) const { return SpanRange<Item>(untyped().beginningIn(range)); }
    bool cutsInto(TimeRange range) const { return untyped().cutsInto(range); }
    Nanos timeIn(TimeRange range) const { return untyped().timeIn(range); }
    Nanos total() const { return untyped().total(); }

    std::optional<Item> at(Nanos time) const
    {
        const auto span = untyped().at(time);
        return span ? std::optional(Item::from(*span)) : std::nullopt;
    }

    /// The first span that ends exactly then.
    std::optional<Item> endingAt(Nanos time) const
    {
        return touching({time, time}).findIf([time](const Item& item) { return item.end == time; });
    }

    /// The first span with exactly that range.
    std::optional<Item> withRange(TimeRange range) const
    {
        const auto candidates = beginningIn({range.begin, range.begin});
        return candidates.findIf([range](const Item& item) { return item.end == range.end; });
    }

    template <typename Predicate>
    void removeIf(Predicate isUnwanted)
    {
        if (m_track)
            m_track->removeIf([&](const Span& span) { return isUnwanted(Item::from(span)); });
    }

    /// The rest need a track that exists.
    void append(const Item& item) { m_track->append(item.toSpan()); }
    void appendMerging(const Item& item) { m_track->appendMerging(item.toSpan()); }
    void replace(SpanCursor<Item> at, const Item& item) { m_track->replace(SpanCursor<>(at), item.toSpan()); }
    void replaceLast(const Item& item) { replace(all().end().previous(), item); }
    void removeFrom(SpanCursor<Item> first) { m_track->removeFrom(SpanCursor<>(first)); }
    void prefetchEnd() const { m_track->prefetchEnd(); }
    bool repairOrder() { return m_track->repairOrder(); }

private:
    static const SpanTrack& noSpans()
    {
        static const SpanTrack track;
        return track;
    }

    SpanTrack* m_track = nullptr;
};

} // namespace tickscope
