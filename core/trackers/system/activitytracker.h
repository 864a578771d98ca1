#pragma once

#include "trackers/system/asyncmarkers.h"
#include "trackers/system/recordsbuilder.h"

#include <map>

namespace tickscope::kernel {

/// The spans that lie over a thread and take none of its time: work, SPI, timers, power and async markers.
class ActivityTracker {
public:
    explicit ActivityTracker(RecordsBuilder& builder)
        : m_builder(builder)
    {
    }

    void add(const Event& event, const SpanEdge& edge);
    /// Needs Records::gaps.
    void finish(Nanos end);

private:
    struct Open {
        Nanos start;
        NameId name;
        Kind kind;
        CpuId cpu;
        std::uint32_t line;
    };

    /// The spans that are open with one key are a chain of these, which begins with the one that an end would close.
    struct Link {
        Open open;
        std::uint32_t next = none;
    };
    struct Chain {
        std::uint32_t first = none;
        std::uint32_t last = none;
    };

    struct Key {
        Kind kind;
        Pairing pairing;
        /// The thread, or for idle the CPU; 0 where any thread may end the span.
        std::int64_t owner;
        std::uint64_t key;
        /// Work can run in a softirq, on top of the thread's own.
        bool isInInterrupt;

        auto operator<=>(const Key&) const = default;
        std::size_t hash() const { return scatter(key, owner); }
    };

    static Key keyOf(const Context& context, const SpanEdge& edge);
    void begin(Chain& chain, const Event& event, const SpanEdge& edge);
    void end(const Key& key, const Event& event, const SpanEdge& edge);
    std::uint32_t addLink(const Open& open);
    Open takeFirst(Chain& chain);
    void close(const Open& open, Nanos end, bool staysOnCpu);
    void noteUnmatched(const Open& open);
    void leaveUnmatched(const Open& open);
    void finishOpen(Nanos end);
    void finishMarkers();
    void addLanes(ActivityId id, Column<Span> closed);

    RecordsBuilder& m_builder;
    HashMap<Key, Chain> m_open;
    Column<Link> m_links;
    /// The first of a chain of the links that are not in use.
    std::uint32_t m_freeLink = none;
    std::map<ActivityId, Column<Span>> m_closed;
    AsyncMarkers m_markers{m_builder};
};

} // namespace tickscope::kernel
