#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace tickscope {

/// Merges streams of events by time. Each is in order, and has `bool hasEvent()` and the `stamp()` of its next event.
/// Streams can join while the merge goes on, so only those that overlap in time are in memory together.
template <typename Stream>
class StreamMerger {
public:
    using Stamp = decltype(std::declval<const Stream&>().stamp());

    /// Of two events with one stamp, that of the stream with the lower rank comes first.
    void add(std::unique_ptr<Stream> stream, std::size_t rank)
    {
        if (!stream->hasEvent())
            return;
        const Turn turn{stream->stamp(), rank};
        m_heads.push_back({turn, std::move(stream)});
        std::ranges::push_heap(m_heads, isLater);
    }

    /// Calls `take(stream)`, which must move the stream on, for each event before the horizon, or for all if there is
    /// none. No stream that joins later may have an event before it.
    template <typename Take>
    void takeBefore(std::optional<Stamp> horizon, Take take)
    {
        takeUntil(
            horizon ? Turn{*horizon, 0} : lastTurn, [] { return true; }, take);
    }

    /// The same for the next `count` events. Returns whether there were any.
    template <typename Take>
    bool takeFirst(std::size_t count, Take take)
    {
        const bool hasAny = !m_heads.empty();
        takeUntil(
            lastTurn, [&count] { return count > 0; },
            [&](Stream& stream) {
                take(stream);
                --count;
            });
        return hasAny;
    }

private:
    /// A stamp and a rank.
    using Turn = std::pair<Stamp, std::size_t>;
    static constexpr Turn lastTurn{std::numeric_limits<Stamp>::max(), std::numeric_limits<std::size_t>::max()};

    template <typename WantsMore, typename Take>
    void takeUntil(Turn last, WantsMore wantsMore, Take take)
    {
        while (wantsMore() && !m_heads.empty() && m_heads.front().turn < last) {
            // Events come in bursts, so the stream at the front mostly stays there, and the heap is left alone.
            Head& head = m_heads.front();
            const Turn rival = std::min({last, turnAt(1, last), turnAt(2, last)});
            Stream& stream = *head.stream;
            do
                take(stream);
            while (wantsMore() && stream.hasEvent() && Turn{stream.stamp(), head.turn.second} < rival);

            if (stream.hasEvent()) {
                head.turn.first = stream.stamp();
                sinkFront();
            } else {
                std::ranges::pop_heap(m_heads, isLater);
                m_heads.pop_back();
            }
        }
    }

    struct Head {
        Turn turn;
        std::unique_ptr<Stream> stream;
    };

    static constexpr auto isLater = [](const Head& a, const Head& b) { return a.turn > b.turn; };

    Turn turnAt(std::size_t index, Turn otherwise) const
    {
        return index < m_heads.size() ? m_heads[index].turn : otherwise;
    }

    /// Half the work of taking the front out of the heap and putting it back.
    void sinkFront()
    {
        for (std::size_t at = 0; 2 * at + 1 < m_heads.size();) {
            std::size_t child = 2 * at + 1;
            if (child + 1 < m_heads.size() && isLater(m_heads[child], m_heads[child + 1]))
                ++child;
            if (!isLater(m_heads[at], m_heads[child]))
                return;
            std::swap(m_heads[at], m_heads[child]);
            at = child;
        }
    }

    /// A heap, with the earliest at the front.
    std::vector<Head> m_heads;
};

} // namespace tickscope
